"""A lambda that is given to a library is told of in the source's own names."""

import json

import pytest

EACH = "thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), 1000, [=] __device__(int i) {{ {} }});"


@pytest.mark.parametrize(
    ("call", "kernel", "element"),
    [
        (EACH.format("d[0] += i;"), "line_3::for_each_n", "d[0]"),
        (EACH.format("first[0] += count;"), "line_3::for_each_n", "first[0]"),
        ('Kokkos::parallel_for("add", 1000, KOKKOS_LAMBDA(int i) { d[0] += i; });', "line_3::parallel_for", "d[0]"),
    ],
)
def test_a_capture_has_its_own_name(user, call, kernel, element):
    head = "\nvoid f(float* d, float* first, int count) {\n"
    user.write({"a.cu": f"{head}{call}\n}}"})
    for words in ([], ["simulate", "a.cu"], ["simulate", "a.cu", "--finding", "3"]):
        [finding] = json.loads(user.run(*words, "--format", "json").out)["findings"]
        assert f" {element} " in finding["message"] and finding["witness"]["kernel"] == kernel
