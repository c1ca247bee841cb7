"""The examples that `cuda-lint explain` shows."""

import pytest

from cuda_lint_analyzer.rules import all_rules
from tests.analyzer.marked import describe, report

each_rule = pytest.mark.parametrize("rule", all_rules().values(), ids=all_rules())


@each_rule
def test_the_bad_example_gives_its_rule_alone(rule):
    result = report(rule.bad)
    assert {each.rule for each in result.findings} == {rule.name}, describe(result)


@each_rule
def test_the_good_example_gives_nothing(rule):
    result = report(rule.good)
    assert not result.findings and {each.status for each in result.kernels} == {"checked"}, describe(result)
