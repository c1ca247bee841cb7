import json
import os

import pytest

from cuda_lint._config.configuration import configure
from cuda_lint._config.options import Build
from tests.cuda_lint.user import CLEAN, ROWS, launch_of_rows

LARGE_GRID = "__global__ void k() {}\nvoid go() { k<<<70000, 32>>>(); }\n"
FOR_90 = "-gencode arch=compute_90,code=sm_90"


def build_of(user, name):
    path = str(user.folder / name)
    return configure(path).options.build_of(path)


def database(user, commands):
    entries = [
        {
            "directory": str(user.folder / "build"),
            "file": f"../{name}",
            "command" if isinstance(c, str) else "arguments": c,
        }
        for name, c in commands.items()
    ]
    return json.dumps(entries)


@pytest.mark.parametrize(
    "command",
    [
        "nvcc -I../inc -DA -DB=2 -gencode arch=compute_75,code=sm_75 -gencode=arch=compute_90,code=sm_90 -c a.cu",
        'nvcc --include-path ../inc -DA,B=2 "--generate-code=arch=compute_75,code=[compute_75,sm_75]" ' + FOR_90,
        f"ccache /opt/bin/nvcc -I=../inc -D A -DC -UC -D=B=2 -Xptxas -DOTHER -arch=sm_75 {FOR_90}",
        ["clang++", "-I", "../inc", "-DA", "-DB=2", "--cuda-gpu-arch=sm_75", "--offload-arch=sm_90", "-x", "cuda"],
        f"nvcc --options-file flags.rsp -DA -DB=2 -arch=sm_75 {FOR_90}",
        "clang++ @flags.rsp @gone.rsp -DA -DB=2 --offload-arch=sm_75,sm_90 -isystem /usr/include/boost",
        f"nvcc -I../inc -I../toolkit -DA -DB=2 -arch=sm_75 {FOR_90} -o -Dwrong",
        f"nvcc -DB=2 -UC -Xcompiler -DA,-I../inc --compiler-options '-DB=1 -DC' -arch=sm_75 {FOR_90}",
        rf'"C:\Program Files\CUDA\bin\nvcc.exe" -I"..\inc\\" -Xcompiler="/EHsc /DA" -DB=2 -arch=sm_75 {FOR_90}',
        rf"C:\PROGRA~1\CUDA\bin\nvcc.exe -I..\inc -DA -DB=2 -arch=sm_75 {FOR_90}",
    ],
)
def test_flags_of_nvcc_and_clang(user, command):
    user.write({"build/flags.rsp": '-I"../inc"\r\n@flags.rsp', "toolkit/cuda_runtime_api.h": ""})
    user.write({"build/compile_commands.json": database(user, {"a.cu": command})})
    assert build_of(user, "a.cu") == Build((str(user.folder / "inc"),), (("A", "1"), ("B", "2")), ("sm_75", "sm_90"))


@pytest.mark.parametrize(
    ("flags", "targets"),
    [
        ("-arch=sm_90a", ("sm_90a",)),
        ("-arch=sm_75 -arch=compute_100f", ("sm_100f",)),
        ("-gencode arch=compute_75,code=sm_90", ("compute_75/sm_90",)),
        ("-arch=compute_80 -code=sm_80,sm_86", ("sm_80", "compute_80/sm_86")),
        (r"-gencode code=\"sm_90a,compute_90a\",arch=compute_90a", ("sm_90a",)),
        ("-gencode arch=compute_130,code=sm_130", ("sm_130",)),
        ("-arch=native", ()),
    ],
)
def test_virtual_and_real_architectures(user, flags, targets):
    user.write({"compile_commands.json": database(user, {"a.cu": f"nvcc {flags} -c a.cu"})})
    assert build_of(user, "a.cu").targets == targets


@pytest.mark.parametrize(
    ("flags", "condition"),
    [
        ("-gencode arch=compute_75,code=sm_90", "__CUDA_ARCH__ == 750"),
        ("-arch=sm_90a", "defined(__CUDA_ARCH_FEAT_SM90_ALL) && __CUDA_ARCH_SPECIFIC__ == 900"),
        ("-arch=sm_103f", "__CUDA_ARCH_FAMILY_SPECIFIC__ == 1030 && !defined(__CUDA_ARCH_SPECIFIC__)"),
        ("-std=c++20", "__cplusplus == 202002L"),
        ("-std c++14 -rdc=true", "__cplusplus == 201402L && __CUDACC_RDC__"),
        ("--expt-relaxed-constexpr", "__CUDACC_RELAXED_CONSTEXPR__"),
        ("-Xcompiler -DFAST", "FAST"),
        ("-include ../fast.h", "FAST"),
        ("-I.. --pre-include fast.h", "FAST"),
    ],
)
def test_a_flag_reaches_the_preprocessor(user, flags, condition):
    source = CLEAN.replace("  __syncthreads();", f"#if !({condition})\n  __syncthreads();\n#endif")
    user.write({"a.cu": source, "fast.h": "#define FAST 1"})
    assert user.alarms() == []
    user.write({"compile_commands.json": database(user, {"a.cu": f"nvcc {flags} -c a.cu"})})
    assert user.alarms() == ["a.cu:7 shared-race"]


def test_commas_and_quotes_in_macros(user):
    commands = {"a.cu": r'nvcc "-DSIZE=dim3(4\,2)" -DNAME=\"a,b\"', "b.cu": "clang++ -DPAIR=1,2"}
    user.write({"compile_commands.json": database(user, commands)})
    assert build_of(user, "a.cu").defines == (("SIZE", "dim3(4,2)"), ("NAME", '"a,b"'))
    assert build_of(user, "b.cu").defines == (("PAIR", "1,2"),)


@pytest.mark.parametrize("folder", ["", "build", "build/Release", "cmake-build-debug", "out/build/x64"])
def test_the_database_is_found_in_the_usual_places(user, folder):
    content = database(user, {"a.cu": "nvcc -DROWS=2"}).encode("utf-16")
    user.write(
        {"a.cu": ROWS + launch_of_rows("dim3(64, ROWS)"), os.path.join(folder, "compile_commands.json"): content}
    )
    assert user.report()["findings"][0]["witness"]["block"] == [64, 2, 1]
    assert user.alarms("-DROWS=1") == []


def test_an_unlisted_file_is_built_like_the_closest_listed_one(user):
    commands = {"one/a.cu": "nvcc -DONE", "two/b.cu": "nvcc -DTWO", "two/deep/c.cpp": "g++ -DHOST"}
    user.write({"compile_commands.json": database(user, commands)})
    assert build_of(user, "two/deep/new.cuh").defines == (("TWO", "1"),)


def test_flags_and_settings_choose_the_database(user):
    user.write({"a.cu": LARGE_GRID, "elsewhere/compile_commands.json": database(user, {"a.cu": "nvcc -arch=sm_20"})})
    assert user.alarms() == []
    assert user.alarms("--compile-commands", "elsewhere") == ["a.cu:2 grid-limit"]
    assert user.alarms("--compile-commands", "elsewhere/compile_commands.json", "--arch", "sm_90") == []
    user.write({"compile_commands.json": "[", "cuda-lint.toml": "compile-commands = false"})
    assert user.run().status == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is not valid JSON: "),
        ('[{"file": "a.cu", "command": "nvcc"},]', "it is not valid JSON: "),
        ("[" * 100_000, "it is not valid JSON: "),
        ("{}", "it is not a list of commands"),
        ('[{"file": "a.cu"}]', "entry 1 needs a 'file', and a 'command' or its 'arguments'"),
    ],
    ids=["empty", "comma", "deep", "object", "entry"],
)
def test_a_damaged_database_is_named(user, content, message):
    user.write({"a.cu": ROWS, "compile_commands.json": content})
    assert user.complaint().startswith(f"compile_commands.json: {message}")


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("set(CMAKE_CUDA_ARCHITECTURES 75 86-real 90a-virtual)", ("sm_75", "sm_86", "sm_90a")),
        ('SET (CMAKE_CUDA_ARCHITECTURES "70;80" CACHE STRING "such as 52")', ("sm_70", "sm_80")),
        ('set_target_properties(app PROPERTIES\n  CUDA_ARCHITECTURES "61"\n  CUDA_STANDARD 20)', ("sm_61",)),
        ("set(ARCHS 80 89)\nset_property(TARGET app PROPERTY CUDA_ARCHITECTURES ${ARCHS})", ("sm_80", "sm_89")),
        ("if(OLD)\nset(CMAKE_CUDA_ARCHITECTURES 52 70)\nelse()\nset(CMAKE_CUDA_ARCHITECTURES 70 80)", ("sm_70",)),
        ("set(CMAKE_CUDA_ARCHITECTURES native)", ()),
        ("set(CMAKE_CUDA_ARCHITECTURES 70)\nset(CMAKE_CUDA_ARCHITECTURES 80)", ("sm_80",)),
        ("list(APPEND CMAKE_CUDA_ARCHITECTURES 90a)", ("sm_20", "sm_90a")),
        ("set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES} 80)", ("sm_20", "sm_80")),
        ("if(NEW)\nlist(APPEND CMAKE_CUDA_ARCHITECTURES 90)\nendif()", ("sm_20",)),
        ("set(A 70 80)\nlist(REMOVE_ITEM A 70)\nset(CMAKE_CUDA_ARCHITECTURES ${A})", ("sm_80",)),
        ("set_property(TARGET app APPEND PROPERTY CUDA_ARCHITECTURES 90)", ("sm_20", "sm_90")),
        ("# set(CMAKE_CUDA_ARCHITECTURES 52)\n#[[\nset(CMAKE_CUDA_ARCHITECTURES 60)\n]]", ("sm_20",)),
    ],
)
def test_the_nearest_cmake_architectures(user, text, targets):
    user.write({"CMakeLists.txt": "set(CMAKE_CUDA_ARCHITECTURES 20)", "lib/CMakeLists.txt": text})
    assert build_of(user, "lib/src/a.cu").targets == targets


def test_cmake_sets_the_target_of_a_check(user):
    user.write({"a.cu": LARGE_GRID, "CMakeLists.txt": "set(CMAKE_CUDA_ARCHITECTURES 20 90)"})
    assert user.alarms() == ["a.cu:2 grid-limit"]


def test_a_target_newer_than_the_table_is_read_as_the_nearest(user):
    user.write({"a.cu": CLEAN, "CMakeLists.txt": "set(CMAKE_CUDA_ARCHITECTURES 130)"})
    result = user.run()
    assert result.status == 0
    assert "sm_130 is newer than cuda-lint, and is given the limits of sm_121" in result.err
