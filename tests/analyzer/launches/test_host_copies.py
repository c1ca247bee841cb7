"""What host code may have changed, and which values a test of another one says something about."""

import pytest

from tests.analyzer.marked import alarms, describe, report

KERNEL = "__global__ void k() {}\n"
DISPATCH = "void run(int n, Params p) {{ {before}; switch (n) {{ case 2048: k<<<1, block>>>(); }} }}"


def found(source):
    return [(each.severity, each.rule) for each in alarms(report(KERNEL + source))]


@pytest.mark.parametrize(
    "before",
    [
        "int block = min(n, 1024)",
        "int block = std::min(n, 1024)",
        "int block = n < 1024 ? n : 1024",
        "int block = n; if (block > 1024) block = 1024",
        "int block = n; while (block > 1024) block /= 2",
        "dim3 block(n); if (n > 1024) block.x = 512",
        "int block = (n & 1023) + 1",
        "int block = n % 1000",
        "int sizes[2] = {n, 1024}; int block = sizes[n > 1024]",
    ],
)
def test_a_clamped_size_is_no_copy(before):
    assert found(DISPATCH.format(before=before)) == []


@pytest.mark.parametrize(
    "before", ["int block = n", "size_t block = n", "dim3 block(n)", "long wide = n; unsigned block = wide"]
)
def test_a_plain_copy_takes_the_tested_value(before):
    assert found(DISPATCH.format(before=before)) == [("error", "block-limit")]


def test_a_test_of_a_multiple_says_nothing_exact_of_the_size():
    source = "void run(Params p) { int bytes = p.width * 4; if (bytes == 2048) k<<<1, p.width>>>(); }"
    assert found(source) == []


def test_two_members_that_a_call_may_set_are_no_copies():
    source = """
    struct Sizes { int row = 256, block = 256; };
    void run() { Sizes sizes; read(&sizes); if (sizes.row == 2048) k<<<1, sizes.block>>>(); }"""
    assert found(source) == []


MACRO = "void run() {{ int threads = 2048; dim3 block(2048); {statement}; k<<<1, {size}>>>(); }}"


@pytest.mark.parametrize(
    ("statement", "size"),
    [("LIMIT_TO_DEVICE(threads)", "threads"), ("CLAMP_MAX(block.x, 1024)", "block"), ("FIT(block)", "block")],
)
def test_a_macro_out_of_sight_may_assign_to_its_argument(statement, size):
    assert found(MACRO.format(statement=statement, size=size)) == []


@pytest.mark.parametrize(
    ("body", "assumption"),
    [
        ("int width = 2048; FIT(width); k<<<1, width>>>();", "width keeps its value"),
        ("int width; read(&width); k<<<1, width * 8>>>();", "width is 129 or more"),
    ],
)
def test_a_hint_says_what_was_taken_for_a_value_in_doubt(body, assumption):
    result = report(f"{KERNEL}void run() {{ {body} }}")
    assert [(each.severity, each.assumptions) for each in result.findings] == [("info", (assumption,))]


@pytest.mark.parametrize("statement", ['LOG_INFO("%d", threads)', "int blocks = DIV_UP(4096, threads)"])
def test_one_that_logs_or_gives_a_value_does_not(statement):
    assert found(MACRO.format(statement=statement, size="threads")) == [("error", "block-limit")]


@pytest.mark.parametrize(
    "body",
    [
        'int n; flags.add("n", &n); n = 0; flags.parse(); k<<<n, 32>>>();',
        "int n = 0; std::function<void()> grow = [&] { n += 4; }; n = 0; grow(); k<<<n, 32>>>();",
        "int n = 0; on_event([&] { n += 4; }); n = 0; poll(); k<<<n, 32>>>();",
        """Queue queue, *copy; cudaMallocManaged(&queue.count, 4); cudaMalloc(&copy, sizeof(Queue));
        cudaMemcpy(copy, &queue, sizeof(Queue), cudaMemcpyHostToDevice);
        *queue.count = 0; push<<<1, 32>>>(copy); cudaDeviceSynchronize(); k<<<*queue.count, 32>>>();""",
    ],
)
def test_an_address_that_was_handed_out_may_be_written_later(body):
    declarations = """
    struct Queue { int* count; };
    __global__ void push(Queue* queue) { atomicAdd(queue->count, 1); }"""
    result = report(f"{KERNEL}{declarations}\nvoid run() {{ {body} }}")
    assert not alarms(result), describe(result)


def test_it_keeps_its_value_while_nothing_out_of_sight_runs():
    source = 'void run() { int n; scanf("%d", &n); n = 0; printf("go"); k<<<n, 32>>>(); }'
    assert found(source) == [("error", "grid-limit")]


@pytest.mark.parametrize(
    "loop",
    [
        "for (int b = 256; b <= 4096; b *= 2) { k<<<1, b>>>(); if (cudaGetLastError() != cudaSuccess) break; }",
        "for (int b = 256; b <= 4096; b *= 2) { k<<<1, b>>>(); if (cudaGetLastError()) continue; note(b); }",
        "for (int b = 4096;; b /= 2) { k<<<1, b>>>(); if (cudaGetLastError() == cudaSuccess) return; }",
        "int b = 4096; do { b /= 2; k<<<1, b>>>(); } while (cudaGetLastError() != cudaSuccess);",
    ],
)
def test_a_loop_may_probe_for_the_largest_block(loop):
    result = report(f"{KERNEL}void run() {{ {loop} }}")
    assert [(each.severity, each.rule) for each in result.findings] == [("info", "block-limit")]


@pytest.mark.parametrize(
    "loop",
    [
        "for (int b = 256; b <= 2048; b *= 2) k<<<1, b>>>();",
        "for (int b = 256; b <= 2048; b *= 2) { k<<<1, b>>>(); if (cudaGetLastError()) exit(1); }",
        "for (int b = 256; b <= 2048; b *= 2) { k<<<1, b>>>(); CUDA_CHECK(cudaGetLastError()); }",
        "for (int i = 0; i < 4; ++i) { k<<<1, 2048>>>(); if (cudaGetLastError()) break; }",
    ],
)
def test_a_loop_that_does_not_recover_is_no_probe(loop):
    assert found(f"void run() {{ {loop} }}") == [("error", "block-limit")]
