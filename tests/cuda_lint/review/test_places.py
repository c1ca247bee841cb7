"""Where a fault that shows inside a helper is reported."""

MOVE = "__device__ void move(float* to, const float* from) {\n  *to = *from;\n}\n"
KERNEL = """\
#include "move.cuh"
static __global__ void mirror(float* data) {
  __shared__ float tile[256];
  move(&tile[threadIdx.x], &data[threadIdx.x]);
  move(&data[threadIdx.x], &tile[255 - threadIdx.x]);
}
static void launch(float* data) { mirror<<<1, 256>>>(data); }
"""


def test_kernels_of_one_name_each_have_their_fault_in_a_common_helper(user):
    user.write({"move.cuh": MOVE, "one.cu": KERNEL, "other.cu": KERNEL})
    findings = user.report(".")["findings"]
    assert [(each["path"], each["line"]) for each in findings] == [("move.cuh", 2)] * 2
    assert [{at["path"] for at in each["related"]} - {"move.cuh"} for each in findings] == [{"one.cu"}, {"other.cu"}]


def test_a_fault_inside_a_library_is_at_the_projects_call(user, tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    (library / "move.cuh").write_text(MOVE)
    user.write({"one.cu": KERNEL})
    [finding] = user.report("-I", str(library), "one.cu")["findings"]
    assert (finding["path"], finding["line"], finding["severity"]) == ("one.cu", 5, "error")
    related = [(each["path"].endswith("move.cuh"), each["line"]) for each in finding["related"]]
    assert related == [(False, 4), (True, 2), (True, 2)]
