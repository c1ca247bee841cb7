"""Only a few blocks of a launch are run, so these show whether they are the right ones."""

import re
from pathlib import Path

import pytest

from tests.analyzer.marked import alarms, report

SOURCE = Path(__file__).with_name("across_blocks.cu").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def found():
    result = report(SOURCE)
    assert {each.status for each in result.kernels} == {"checked"}
    return alarms(result)


@pytest.mark.parametrize("kernel", re.findall(r"void (racy_\w+)", SOURCE))
def test_a_race_is_reproduced(found, kernel):
    assert {(each.rule, each.evidence) for each in found if each.kernel == kernel} == {("global-race", "simulated")}


@pytest.mark.parametrize("kernel", re.findall(r"void (sound_\w+)", SOURCE))
def test_a_look_alike_raises_no_alarm(found, kernel):
    assert not [each.message for each in found if each.kernel == kernel]
