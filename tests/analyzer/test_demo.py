"""What `make demo` finds."""

from pathlib import Path

import cuda_lint

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_each_example_shows_its_one_fault():
    result = cuda_lint.check(EXAMPLES, cache=False)
    assert [(each.path.name, each.line, each.severity, each.rule) for each in result.findings] == [
        ("guarded_barrier.cu", 8, "error", "divergent-barrier"),
        ("large_block.cu", 11, "error", "block-limit"),
        ("lockstep.cu", 6, "error", "warp-race"),
        ("reduction.cu", 8, "error", "shared-race"),
        ("ring.cu", 24, "error", "async-race"),
        ("shared_bytes.cu", 5, "error", "shared-out-of-bounds"),
    ]
    assert {each.status for each in result.kernels} == {"checked"}
