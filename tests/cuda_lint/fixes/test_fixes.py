"""A kernel's lines are marked as in a diff: `-` only before the fix, and `+` only after it."""

import os
import subprocess
from functools import partial
from textwrap import dedent

import pytest

from cuda_lint._analysis.pipeline import check_file
from cuda_lint._analysis.units import Units
from cuda_lint._config.configuration import configure
from cuda_lint._fixes import search, verification
from cuda_lint._project.project import Project
from tests.cuda_lint.user import CLEAN, RACY, posix_only


def kernel(body, block=256, helpers=""):
    head = " __global__ void k(float* d, int n) {\n   __shared__ float s[256];\n   int t = threadIdx.x;\n"
    return f"{helpers}{head}{body} }}\n void go(float* d) {{ k<<<1, {block}>>>(d, 256); }}\n"


def scan(members, update):
    return kernel(
        f"   V* p = (V*)s;\n   s[t] = d[t];\n   __syncthreads();\n   if (t >= 1 && t < 128) {update};\n",
        helpers=f" struct V {{ {members} }};\n",
    )


def side(marked, sign):
    return "".join(line[1:] for line in marked.splitlines(keepends=True) if line[0] in (" ", sign))


FIXED = {
    "between, above comments and pragmas": kernel("""\
   s[t] = d[t];  // fill
+  __syncthreads();
   // use
 #pragma unroll
   for (int i = 0; i < 4; ++i) d[t] += s[i];
"""),
    "outside a conditional branch": kernel("""\
 #ifndef OFF
   s[t] = d[t];
 #endif
+  __syncthreads();
   d[t] = s[255 - t];
"""),
    "at the end of the outer loop": kernel("""\
   for (int i = 0; i < n; i += 64) {
     s[t] = d[i * 256 + t];
     __syncthreads();
     for (int j = 0; j < 256; ++j) d[t] += s[j];
+    __syncthreads();
   }
"""),
    "in a loop with no braces": kernel("""\
   s[t] = d[t];
   __syncthreads();
-  for (int h = 128; h > 0; h /= 2)
+  for (int h = 128; h > 0; h /= 2) {
     if (t < h) s[t] += s[t + h];
+    __syncthreads();
+  }
   if (t == 0) d[0] = s[0];
"""),
    "on one line": kernel("""\
-  s[t] = d[t]; d[t] = s[255 - t];
+  s[t] = d[t]; __syncthreads(); d[t] = s[255 - t];
"""),
    "in place of a weaker one": kernel("""\
   s[t] = d[t];
-  __syncwarp();
+  __syncthreads();
   d[t] = s[255 - t];
"""),
    "two in one warp": kernel(
        """\
   for (int i = 0; i < 4; ++i) {
     s[t] = d[t];
+    __syncwarp();
     d[t] = s[t ^ 1];
+    __syncwarp();
   }
""",
        block=32,
    ),
    "a split in a helper": kernel(
        """\
   s[t] = d[t];
   __syncthreads();
   if (t < 32) shift(s, t);
""",
        helpers="""\
 __device__ void shift(volatile float* v, int lane) {
-  v[lane] += v[lane + 1];
+  const auto staged = v[lane + 1];
+  __syncwarp();
+  v[lane] += staged;
 }
""",
    ),
    "a split under a guard": kernel("""\
   s[t] = d[t];
   __syncthreads();
-  if (t >= 1) s[t] *= s[t - 1] + 1;
+  float staged{};
+  if (t >= 1) staged = s[t] * (s[t - 1] + 1);
+  __syncthreads();
+  if (t >= 1) s[t] = staged;
   d[t] = s[t];
"""),
    "lifted from the end": kernel("""\
   if (t < 64) {
     s[t] = d[t];
-    __syncthreads();  // publish
   }
+  __syncthreads();  // publish
   d[t] = s[t % 64];
"""),
    "lifted from both branches": kernel("""\
   if (t < 128) {
     s[t] = d[t];
-    __syncthreads();
+  } else {
+    s[t] = 0;
+  }
+  __syncthreads();
+  if (t < 128) {
     d[t] = s[t + 128];
   } else {
-    s[t] = 0;
-    __syncthreads();
     d[t] = s[t - 128];
   }
"""),
    "lifted from a branch that changes its condition": kernel(
        """\
   Cursor c{t};
-  if (c.i < 100) {
+  const bool active = c.i < 100;
+  if (active) {
     s[t] = d[t];
     c.next();
-    __syncthreads();
+  }
+  __syncthreads();
+  if (active) {
     d[t] = s[99 - t];
   }
""",
        helpers=" struct Cursor { int i; __device__ void next() { i += 128; } };\n",
    ),
    "a split with comments": kernel("""\
   s[t] = d[t];
   __syncthreads();
+  float staged{};
   if (t >= 1) {  // not the first
-    s[t] /* own */ += /* left */ s[t - 1];  // scan
+    staged = s[t] /* own */ + /* left */ s[t - 1];  // scan
   }
+  __syncthreads();
+  if (t >= 1) s[t] = staged;
   d[t] = s[t];
"""),
    "lifted alone": kernel("""\
   s[t] = d[t];
-  if (t == 0) __syncthreads();
+  __syncthreads();
   d[t] = s[t];
"""),
}
LEFT_ALONE = {
    "a guard that this launch happens to pass": kernel(
        "   if (t < n) {\n   s[t] = d[t];\n   d[t] = s[255 - t];\n   }\n"
    ),
    "an early return": kernel("   if (t >= n) return;\n   s[t] = d[t];\n   d[t] = s[255 - t];\n"),
    "a loop whose trips differ": kernel(
        "   for (int i = t; i < n; i += 256) {\n   s[t] = d[i];\n   d[i] = s[255 - t];\n   }\n"
    ),
    "a helper that is called under a guard": kernel(
        "   if (t < n) flip(s, d);\n",
        helpers=" __device__ void flip(float* s, float* d) {\n s[threadIdx.x] = 1;\n d[threadIdx.x] = s[0];\n }\n",
    ).replace("= 1;", "= d[threadIdx.x];"),
    "a helper that is also for the host": kernel(
        "   flip(s, d, t);\n",
        helpers=" __host__ __device__ void flip(float* s, float* d, int t) {\n s[t] = d[t];\n d[t] = s[0];\n }\n",
    ),
    "a lost update": kernel(
        "   if (t == 0) s[0] = 0;\n   __syncthreads();\n   float v = s[0];\n   s[0] = v + 1;\n"
        "   __syncthreads();\n   d[t] = s[0];\n"
    ),
    "threads that share a slot": kernel("   s[t % 64] = d[t];\n   __syncthreads();\n   d[t] = s[0];\n"),
    "arrays that overlap": kernel(
        "   float* other = s + 64;\n   s[t] = d[t];\n   other[t] = t;\n   __syncthreads();\n   d[t] = s[t];\n",
        block=128,
    ),
    "a variable that lives across the barrier": kernel(
        "   s[t] = 0;\n   if (t < 64) {\n   float v = d[t];\n   __syncthreads();\n   d[t] = v;\n   }\n"
    ),
    "a name that would mean another variable": kernel(
        "   float v = 0;\n   if (t < 64) {\n   LOAD;\n   __syncthreads();\n   d[t] = v;\n   }\n",
        helpers=" #define LOAD float v = d[t]\n",
    ),
    "an object that would end too early": kernel(
        "   if (t < 64) {\n   Done done{d + t};\n   __syncthreads();\n   d[t] = 2;\n   }\n",
        helpers=" struct Done { float* p; __device__ ~Done() { *p = 1; } };\n",
    ),
    "a helper that a macro makes one for the host": kernel(
        "   flip(s, d, t);\n",
        helpers=" #define BOTH __host__ __device__\n"
        " BOTH void flip(float* s, float* d, int t) {\n s[t] = d[t];\n d[t] = s[0];\n }\n",
    ),
    "a return in another build": kernel(
        " #ifdef RAGGED\n   if (t >= n) return;\n #endif\n   s[t] = d[t];\n   d[t] = s[255 - t];\n"
    ),
    "a guard in another instance": """\
 template <bool RAGGED> __global__ void k(float* d, int n) {
   __shared__ float s[256];
   if (RAGGED && threadIdx.x >= n) return;
   s[threadIdx.x] = d[threadIdx.x];
   d[threadIdx.x] = s[255 - threadIdx.x];
 }
 void go(float* d) { k<false><<<1, 256>>>(d, 256); k<true><<<1, 256>>>(d, 256); }
""",
    "a type with no default constructor": scan(
        "float a; __device__ V(float x) : a(x) {} __device__ V operator+(V o) const { return a + o.a; }",
        "p[t] = p[t] + p[t - 1]",
    ),
    "an assignment that keeps a member": scan(
        "float a; int n; __device__ void operator=(float x) { a = x; }", "p[t] = p[t].a + p[t - 1].a"
    ),
}


@pytest.mark.parametrize("marked", FIXED.values(), ids=FIXED)
def test_fixed(user, marked):
    user.write({"a.cu": side(marked, "-")})
    result = user.run("--fix")
    assert user.read("a.cu") == side(marked, "+")
    assert result == (0, "Checked 1 of 1 kernels: no errors or warnings, 1 proved.\n", "Fixed 1 finding in 1 file.\n")


@pytest.mark.parametrize("marked", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_left_alone(user, marked):
    user.write({"a.cu": side(marked, "-")})
    result = user.run("--fix")
    assert (result.status, result.err, user.read("a.cu")) == (1, "Fixed 0 findings in 0 files.\n", side(marked, "-"))


def test_many_findings_take_one_run_and_the_second_changes_nothing(user):
    def twice(text):
        return text + text.replace("mirror", "other").replace("launch", "go")

    user.write({"a.cu": twice(RACY), "b.cu": RACY})
    assert user.run("--fix").err == "Fixed 3 findings in 2 files.\n"
    assert user.run("--fix").err == "Fixed 0 findings in 0 files.\n"
    assert (user.read("a.cu"), user.read("b.cu")) == (twice(CLEAN), CLEAN)


STYLES = {
    "tabs and crlf": lambda text: text.replace("  ", "\t").replace("\n", "\r\n").encode(),
    "mixed ends": lambda text: text.replace("{\n", "{\r\n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "gbk": lambda text: f"// 镜像\n{text}".encode("gbk"),
    "utf-16": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("saved", STYLES.values(), ids=STYLES)
def test_a_file_keeps_its_style(user, saved):
    user.write({"a.cu": saved(RACY)})
    user.run("--fix")
    assert (user.folder / "a.cu").read_bytes() == saved(CLEAN)


@pytest.mark.parametrize("style", ["tabs and crlf", "gbk", "no final newline"])
def test_a_diff_writes_nothing_and_applies(user, style):
    user.write({"src/a.cu": STYLES[style](RACY)})
    with open("../fix.patch", "wb") as patch:
        result = user.spawn("--diff", stdout=patch)
    assert (result.status, result.err) == (1, "Would fix 1 finding in 1 file.\n")
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", "../fix.patch"], check=True)
    assert (user.folder / "src/a.cu").read_bytes() == STYLES[style](CLEAN)


@posix_only
def test_links_and_permissions_stay(user):
    user.write({"real.cu": RACY})
    os.chmod("real.cu", 0o750)
    os.symlink("real.cu", "link.cu")
    user.run("--fix", "link.cu")
    assert (user.read("real.cu"), os.path.islink("link.cu"), os.stat("real.cu").st_mode & 0o777) == (CLEAN, True, 0o750)
    assert sorted(os.listdir()) == [".git", "link.cu", "real.cu"]


@posix_only
def test_hard_links_stay(user):
    user.write({"a.cu": RACY})
    os.link("a.cu", "../twin.cu")
    user.run("--fix")
    assert (user.read("a.cu"), os.path.samefile("a.cu", "../twin.cu")) == (CLEAN, True)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_stays(user):
    user.write({"a.cu": RACY})
    os.chown("a.cu", 1234, 5678)
    user.run("--fix")
    assert (user.read("a.cu"), os.stat("a.cu").st_uid, os.stat("a.cu").st_gid) == (CLEAN, 1234, 5678)


def test_a_fixed_file_is_newer_so_that_make_rebuilds(user):
    user.write({"a.cu": RACY})
    os.utime("a.cu", (1, 1))
    user.run("--fix")
    assert os.stat("a.cu").st_mtime > 1


def test_a_read_only_file_is_named_and_has_a_diff(user):
    user.write({"a.cu": RACY, "b.cu": RACY})
    os.chmod("a.cu", 0o444)
    result = user.run("--fix")
    assert (result.status, user.read("a.cu"), user.read("b.cu")) == (1, RACY, CLEAN)
    assert result.err == "cuda-lint: a.cu: it was not fixed: it is read-only\nFixed 1 finding in 1 file.\n"
    assert "+  __syncthreads();" in user.run("--diff").out


@posix_only
def test_a_linked_file_is_restored_when_the_write_fails(user):
    import resource

    user.write({"a.cu": RACY})
    os.link("a.cu", "../twin.cu")
    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (len(RACY), len(RACY)))
    result = user.spawn("--fix", "--no-cache", preexec_fn=no_room, env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"})
    assert (result.status, user.read("a.cu")) == (2, RACY)
    assert result.err.startswith("cuda-lint: a.cu: it was not fixed: file too large")


def test_a_file_that_changes_meanwhile_is_not_written(user, monkeypatch):
    def find_fix(*args, find_fix=search.find_fix):
        user.write({"a.cu": RACY + "// typed just now\n"})
        return find_fix(*args)

    user.write({"a.cu": RACY})
    monkeypatch.setattr(search, "find_fix", find_fix)
    result = user.run("--fix")
    assert (result.status, user.read("a.cu")) == (2, RACY + "// typed just now\n")
    assert result.err.startswith("cuda-lint: a.cu: it was not fixed: it changed during the check\n")


def test_a_suppressed_finding_is_not_fixed(user):
    text = "// cuda-lint: ignore[shared-race] on purpose\n" + RACY
    user.write({"a.cu": text})
    user.run("--fix")
    assert user.read("a.cu") == text


def test_a_helper_changes_only_if_it_was_named_and_all_its_callers_pass(user):
    helper = """\
        __device__ void flip(float* s, float* d) {
          s[threadIdx.x] = d[threadIdx.x];
          d[threadIdx.x] = s[threadIdx.x ^ (blockDim.x / 2 & 128)];
        }
    """

    def caller(call, block):
        return '#include "flip.cuh"\n' + side(kernel(f"   {call}\n", block), "-")

    user.write({"flip.cuh": helper, "a.cu": caller("flip(s, d);", 256), "b.cu": caller("if (t < 32) flip(s, d);", 64)})
    user.run("--fix")
    assert user.read("flip.cuh") == dedent(helper)
    os.remove("b.cu")
    user.run("--fix", "a.cu")
    assert user.read("flip.cuh") == dedent(helper)
    assert user.run("--fix").status == 0
    assert "__syncthreads();" in user.read("flip.cuh")


def fix_of_a_buffer(user):
    path = str(user.folder / "unsaved.cu")
    project, options = Project(str(user.folder), {path: RACY}), configure(path).options
    [finding] = check_file(Units(project, options), path).findings
    return search.find_fix(project, options, path, finding)


def test_an_editor_gets_text_edits(user):
    fix = fix_of_a_buffer(user)
    [(at, text)] = fix.edits
    assert (fix.title, at[1:], text) == ("Add __syncthreads()", (4, 1, 4, 1), "  __syncthreads();\n")


def test_the_simulator_overrules_a_checker_that_is_satisfied(user, monkeypatch):
    def attempt(self, patch):
        return verification.Attempt(patch, self._before, left=[], does_harm=False)

    monkeypatch.setattr(verification.Verifier, "attempt", attempt)
    assert fix_of_a_buffer(user) is None


def test_an_overflow_is_mended_with_a_cast(user):
    source = """\
__global__ void blank(char* sheet, int width) { int row = blockIdx.x; sheet[row * width + threadIdx.x] = 0; }
void run(char* sheet) { blank<<<70000, 256>>>(sheet, 32768); }
"""
    user.write({"a.cu": source})
    assert user.run("--fix").status == 0
    assert (user.folder / "a.cu").read_text() == source.replace("[row", "[(long long)row")
