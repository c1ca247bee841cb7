"""The faults that only a run finds are rules like the others."""

import json

import pytest

from cuda_lint._config import rule_pages
from cuda_lint_ir.faults import FaultKind
from tests.cuda_lint.run.programs import needs_compiler

FATAL = [each for each in rule_pages.ONLY_IN_RUNS if each != "stream-race"]


def commented(rule):
    page = rule_pages.pages()[rule]
    return page.bad.replace("__global__", f"// cuda-lint: ignore[{rule}] it is the example\n__global__")


def test_every_kind_of_fault_has_a_rule():
    reported_as_others = {FaultKind.MISSING_ARRIVAL}
    assert {each.value for each in set(FaultKind) - reported_as_others} <= set(rule_pages.names())


@pytest.mark.parametrize("rule", FATAL)
def test_the_examples_and_their_suppression(user, rule):
    def simulated(name):
        result = user.run("simulate", name, "--format", "json")
        return result.status, [each["rule"] for each in json.loads(result.out)["findings"]]

    page = rule_pages.pages()[rule]
    user.write({"bad.cu": page.bad, "good.cu": page.good, "commented.cu": commented(rule)})
    assert [simulated(each) for each in ("bad.cu", "good.cu", "commented.cu")] == [(1, [rule]), (0, []), (2, [])]
    user.write({"cuda-lint.toml": f'ignore = ["{rule}"]'})
    assert simulated("bad.cu") == (2, [])


def test_a_launch_that_fails_its_assertion_is_not_replaced_by_a_guess(user):
    user.write(
        {"a.cu": "__global__ void k(int* p, int n) { assert(n < 5); *p = n; }\nvoid f(int* p) { k<<<1, 1>>>(p, 7); }"}
    )
    report = json.loads(user.run("simulate", "a.cu", "--format", "json").out)
    assert report["launch"]["arguments"] == {"n": 7}
    assert [(each["severity"], each["rule"]) for each in report["findings"]] == [("error", "assertion")]
    assert user.run("simulate", "a.cu", "--arg", "n=4").status == 0


@needs_compiler
@pytest.mark.parametrize("rule", FATAL)
def test_the_examples_as_programs(user, rule):
    user.write({"bad.cu": rule_pages.pages()[rule].bad, "commented.cu": commented(rule)})
    assert f"error[{rule}]" in user.run("run", "bad.cu").err
    hidden = user.run("run", "commented.cu")
    assert (hidden.status, "error[" in hidden.err) == (2 if rule == "deadlock" else 0, False)


@pytest.mark.parametrize("rule", rule_pages.ONLY_IN_RUNS)
def test_a_check_does_not_call_their_suppressions_unused(user, rule):
    user.write({"a.cu": f"// cuda-lint: ignore[{rule}, shared-race] a reason\n__global__ void k() {{}}"})
    assert [each["message"] for each in user.report()["findings"]] == [
        "there is no shared-race finding here to suppress"
    ]
