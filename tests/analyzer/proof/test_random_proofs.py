"""Holds the prover to an oracle that tries every launch. `PROOF_SEEDS=0:20000 pytest` makes it a long run."""

import os

from cuda_lint_analyzer import check
from tests.analyzer.marked import UNCONFIRMED, report
from tests.analyzer.proof.random_kernels import Kernel, fault

SEEDS = range(*map(int, os.environ.get("PROOF_SEEDS", "0:120").split(":")))


def test_no_faulty_kernel_is_proved(monkeypatch):
    monkeypatch.setattr(check, "_contradicts_proof", lambda _: False)  # or a run's finding would hide a false proof
    false_proofs, sound, proved = [], 0, 0
    for seed in SEEDS:
        kernel = Kernel(seed)
        [result], found = report(kernel.cuda + UNCONFIRMED).kernels, fault(kernel)
        sound += not found
        proved += result.proved
        if found and result.proved:
            false_proofs.append(f"seed {seed}: {found}\n{kernel.cuda}")
    print(f"{len(SEEDS) - sound} faulty kernels, {len(false_proofs)} of them proved; {proved} of {sound} others proved")
    assert not false_proofs, "\n".join(false_proofs[:3])
    assert len(SEEDS) / 5 < sound < len(SEEDS) * 4 / 5
    assert proved > sound * 0.7
