"""How proofs are shown. The proofs themselves are given here, so that these tests do not depend on the prover."""

import pytest

import cuda_lint
from cuda_lint._batch.runner import Runner
from cuda_lint_ir.findings import Proof
from cuda_lint_ir.structs import replace
from tests.cuda_lint.user import CLEAN

PROOFS = {
    "plain": Proof(True),
    "assuming": Proof(True, ("n > 0", "the target is sm_80")),
    "hard": Proof(False, reason="an index is read from memory"),
}


@pytest.fixture
def user(user, monkeypatch):
    def check(self, paths, check=Runner.check):
        return {
            path: replace(report, kernels=tuple(replace(each, proof=PROOFS[each.name]) for each in report.kernels))
            for path, report in check(self, paths).items()
        }

    monkeypatch.setattr(Runner, "check", check)
    user.write({"a.cu": "".join(CLEAN.replace("mirror", name).replace("launch", f"go_{name}") for name in PROOFS)})
    return user


def test_the_summary_counts_them_and_verbose_explains(user):
    summary = "Checked 3 of 3 kernels: no errors or warnings, 2 proved."
    assert user.run().out.splitlines() == [summary]
    assert user.run("--verbose").out.splitlines() == [
        "a.cu:8:17: proof: assuming is proved, assuming that n > 0 and that the target is sm_80",
        "a.cu:15:17: proof: hard is not proved: an index is read from memory",
        summary,
    ]


def test_json(user):
    assert [(each["proved"], each["proof"]) for each in user.report()["kernels"]] == [
        (True, {"assumptions": []}),
        (True, {"assumptions": ["n > 0", "the target is sm_80"]}),
        (False, {"reason": "an index is read from memory"}),
    ]


def test_python(user):
    assert [(each.proved, each.proof) for each in cuda_lint.check(".").kernels[1:]] == [
        (True, cuda_lint.Proof(assumptions=("n > 0", "the target is sm_80"))),
        (False, cuda_lint.Proof(reason="an index is read from memory")),
    ]


def test_the_settings_may_require_them(user):
    user.write({"cuda-lint.toml": "require-proofs = true"})
    assert (user.alarms(), user.run().status) == (["a.cu:15 not-proved"], 1)
    excuse = "// cuda-lint: ignore[not-proved] the slots are a permutation\n__global__ void hard"
    user.write({"a.cu": user.read("a.cu").replace("__global__ void hard", excuse)})
    assert user.alarms() == []
