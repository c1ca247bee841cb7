"""The measurements, on a small repository made here. Git is told to take it for one on GitHub."""

import random
import subprocess

import pytest

from benchmarks.accuracy import cases, census, common, corpus, fixes, mutants, sources, suites
from benchmarks.accuracy.common import BenchmarkError, Selection
from tests.cuda_lint.user import CLEAN, RACY


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *words], cwd=folder, text=True).strip()


@pytest.fixture
def commits(tmp_path, monkeypatch):
    """The commit with a race and the one that fixes it, with tables that name them."""
    folder = tmp_path / "remote" / "owner" / "name"
    folder.mkdir(parents=True)
    git(folder, "init")
    made = []
    for text in (RACY, CLEAN):
        (folder / "a.cu").write_text(text)
        (folder / "cuda-lint.toml").write_text('ignore = ["shared-race"]')
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Change")
        made.append(git(folder, "rev-parse", "HEAD"))
    racy, clean = made
    fix = f"owner/name|{racy}|{clean}|.|a.cu||a.cu"
    tables = {
        "repositories": ["repo|commit|folder|entries|needs", f"owner/name|{clean}|.||"],
        "production": ["repo|commit|folder|entries|needs", f"owner/name|{racy}|.|a.cu|owner/name@{clean}:."],
        "cute": ["repo"],
        "alarms": ["repo|path|line|kernel|rule|model_labelled_verdict", "owner/name|a.cu|4|mirror|shared-race|bug"],
        "fixes": [
            "id|part|repo|before|after|folder|entries|needs|path|lines|rule|clean_after",
            f"right|open|{fix}|4|warp-race|yes",
            f"elsewhere|open|{fix}|1|shared-race|yes",
            f"hidden|set-aside|{fix}|4|grid-limit|yes",
        ],
        "suites": [
            "repo|commit|path|block|grid|defines|expected",
            f"owner/name|{racy}|a.cu|256|||shared-race",
            f"owner/name|{racy}|a.cu|256|||clean",
            f"owner/name|{clean}|a.cu|256|||clean",
        ],
    }
    for name, rows in tables.items():
        (tmp_path / f"{name}.tsv").write_text("\n".join(rows).replace("|", "\t"))
    monkeypatch.setattr(common, "TABLES", tmp_path)
    monkeypatch.setattr(sources.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{(tmp_path / 'remote').as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    for name in ("CUDA_CLONES", "CUDA_LINT"):
        monkeypatch.delenv(name, raising=False)
    return made


def exported(commit):
    with sources.checkout(sources.Snapshot("owner/name", commit)) as (root, _):
        return {each.name: each.read_text() for each in root.iterdir()}


def test_a_commit_is_fetched_once_and_only_its_sources_are_taken(commits, capsys):
    assert [exported(each) for each in commits * 2] == [{"a.cu": RACY}, {"a.cu": CLEAN}] * 2
    assert capsys.readouterr().err.count("fetching") == 2
    with pytest.raises(BenchmarkError, match="git fetch"):
        exported("1" * 40)


@pytest.mark.parametrize("flags", [[], ["--bare"]])
def test_an_existing_clone_spares_the_fetch(commits, tmp_path, monkeypatch, flags):
    git(tmp_path, "clone", *flags, "remote/owner/name", "clones/owner+name")
    monkeypatch.setenv("CUDA_CLONES", str(tmp_path / "clones"))
    assert (exported(commits[0]), (tmp_path / "cache").exists()) == ({"a.cu": RACY}, False)


def test_corpus(commits):
    [line] = corpus.measure(Selection("production"))
    assert line.startswith("owner/name: checked 1/1 (100%), unlisted 0; ")
    assert line.endswith("1 errors, 0 warnings, 0 hints; alarms labelled bug 1, harmless 0, false 0, not labelled 0")


def test_mutants(commits):
    assert list(mutants.measure(Selection("repositories"))) == [
        "repositories, seed 0: deleted barriers caught 1/1 (100%), settled 1/1 (100%)"
    ]


@pytest.mark.parametrize(
    ("test", "left"),
    [
        ("if (i < min(n, m)) x[i] = 0;", "if (1            ) x[i] = 0;"),
        ("if (i >= n ||\nj >= m) { return; }", "if (0        \n      ) { return; }"),
        ("if (j < m) x[i] = 0;", None),
        ("if (i >= n) x[i] = 0;", None),
    ],
)
def test_only_a_test_of_the_place_in_the_grid_is_a_bounds_test(tmp_path, test, left):
    source = "__global__ void k(float* x, int n, int m) {\nint i = blockIdx.x * 32 + threadIdx.x, j = 0;\n@\n}"
    (tmp_path / "a.cu").write_text(source.replace("@", test))
    [kernel] = census.definitions(tmp_path, ["."])
    assert mutants._change(tmp_path, kernel, mutants._NO_BOUNDS_TEST, random.Random()) == (left and 3)
    assert (tmp_path / "a.cu").read_text() == source.replace("@", left or test)


def test_fixes_that_are_set_aside_are_totalled_apart_and_never_listed(commits, capsys):
    assert list(fixes.measure(Selection(lists_details=True))) == [
        "open rows: found 1/2 (50%): sync 1/2 (50%); gone after the fix 1/1 (100%); too slow 0",
        "set-aside rows: found 0/1 (0%): limits 0/1 (0%); gone after the fix 0/0; too slow 0",
    ]
    assert capsys.readouterr().out == "  elsewhere: shared-race at a.cu:1: missed\n"


def test_suites(commits):
    assert list(suites.measure(Selection())) == ["faulty kernels found 1/1 (100%), clean ones passed 1/2 (50%)"]


def test_cases(tmp_path, monkeypatch):
    marked = RACY.replace("255 - threadIdx.x];", "255 - threadIdx.x];  // expect: shared-race")
    files = {
        "a.bad.cu": marked,
        "b.bad.cu": marked.replace("shared-race", "warp-mask"),
        "c.ok.cu": CLEAN,
        "d.ok.cu": RACY,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cases, "SETS", {"own": cases.CaseSet(tmp_path, None)})
    assert list(cases.measure(Selection())) == [
        "own: found 1/2 (50%), confirmed 1/1 (100%), as errors 1/1 (100%); "
        "correct cases with an alarm 1/2 (50%), checked 2/2 (100%); false errors 1, false proofs 0"
    ]


def test_the_census_counts_definitions_in_every_branch_that_may_be_compiled(tmp_path):
    (tmp_path / "a.cu").write_text("""
        __global__ void declared(int*);  // __global__ void commented() {}
        #if 0
        __global__ void dead() {}
        #elif A
        template <int N> __global__ void __launch_bounds__(N) first() { __shared__ int s[1'000]; }
        #else
        CUTLASS_GLOBAL void second() { __syncthreads(); }
        #endif
    """)
    found = [
        (each.name, each.place.line, each.declares_shared, each.has_barrier)
        for each in census.definitions(tmp_path, ["."])
    ]
    assert found == [("first", 6, True, False), ("second", 8, False, True)]
