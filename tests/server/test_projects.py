import pytest
from lsprotocol import types

from tests.server import kernels
from tests.server.driver import Untitled, related, started, summary

pytestmark = pytest.mark.asyncio(loop_scope="session")
RACE = ("shared-race", "error", 5)
HEADER_MISSING = [("not-analyzed", "info", 2), ("missing-header", "notice", 1)]
HASTY_HELPER = kernels.HELPER.replace(kernels.BARRIER, "")
DIVERGENT_HELPER = kernels.HELPER.replace(
    kernels.BARRIER, "  if (threadIdx.x < 16) __syncthreads();\n" + kernels.BARRIER
)


def tell(editor, path):
    change = types.FileEvent(path.as_uri(), types.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([change]))


async def test_editing_a_header_refreshes_the_files_that_include_it(editor, project):
    await editor.open(project / "fill.cuh", kernels.HELPER)
    assert await editor.open(project / "a.cu", kernels.CALLER) == []
    editor.send_change(project / "fill.cuh", HASTY_HELPER)
    (race,) = await editor.shows(project / "a.cu", [RACE])
    assert ("fill.cuh", 2) in [each[:2] for each in related(race)]
    editor.close(project / "fill.cuh")
    assert await editor.shows(project / "a.cu", []) == []


async def test_a_kernel_in_a_header_gets_its_launch_from_the_project(editor, project):
    (project / "src").mkdir()
    (project / "src" / "main.cu").write_text('#include "reverse.cuh"\n' + kernels.LAUNCH)
    (race,) = await editor.open(project / "include" / "reverse.cuh", kernels.RACY_REVERSE)
    assert summary([race]) == [RACE]
    assert related(race)[-1] == ("main.cu", 2, "launched here")


async def test_a_launch_that_is_typed_in_another_file_reaches_the_kernel(editor, project):
    kernel, launcher, declaration = project / "kernel.cu", project / "main.cu", "__global__ void reverse(float*);\n"
    await editor.open(launcher, declaration)
    assert summary(await editor.open(kernel, kernels.RACY_REVERSE)) == [("shared-race", "warning", 5)]
    editor.send_change(launcher, declaration + kernels.LAUNCH)
    assert summary(await editor.shows(kernel, [RACE])) == [RACE]


async def test_a_fault_in_a_helper_shows_there_through_a_closed_file(editor, project):
    (project / "a.cu").write_text(kernels.CALLER + kernels.DIVERGENT)
    assert summary(await editor.open(project / "fill.cuh", DIVERGENT_HELPER)) == [("divergent-barrier", "error", 3)]
    assert editor.history(project / "a.cu") == []


async def test_a_fault_in_a_closed_header_is_shown_while_its_kernel_is_open(editor, project):
    (project / "fill.cuh").write_text(DIVERGENT_HELPER)
    (mark,) = await editor.open(project / "a.cu", kernels.CALLER)
    assert summary(editor.diagnostics(project / "fill.cuh")) == [("divergent-barrier", "error", 3)]
    assert summary([mark]) == [("divergent-barrier", "error", 4)] and mark.message.startswith("in fill.cuh:3: ")
    assert related(mark)[0][:2] == ("fill.cuh", 3)
    assert (await editor.lenses(project / "a.cu"))[0].command.title == "cuda-lint: 1 error, checked"
    assert "**divergent-barrier**" in await editor.hover(project / "a.cu", "fill(")
    assert "Simulate this divergent-barrier" in await editor.actions(project / "a.cu", "fill(")
    at_mark = {"uri": (project / "a.cu").as_uri(), "position": {"line": 3, "character": 3}, "open": False}
    assert "divergent-barrier" in (await editor.simulate(at_mark | {"rule": mark.code}))["html"]
    editor.close(project / "a.cu")
    assert await editor.shows(project / "fill.cuh", []) == []


@pytest.mark.parametrize("is_told", [True, False])
async def test_it_follows_a_header_on_the_disk(editor, project, is_told):
    header = project / "fill.cuh"
    assert summary(await editor.open(project / "a.cu", kernels.CALLER)) == HEADER_MISSING
    for text, expected in ((HASTY_HELPER, [RACE]), (kernels.HELPER, [])):
        header.write_text(text)
        if is_told:
            tell(editor, header)
        assert summary(await editor.shows(project / "a.cu", expected)) == expected


async def test_it_asks_the_editor_to_watch_files(editor):
    (registration,) = await editor.until(lambda: editor.registrations)
    patterns = [each["globPattern"] for each in registration.register_options["watchers"]]
    assert "**/cuda-lint.toml" in patterns and "cuh" in patterns[0]


async def test_settings_are_reloaded(editor, project):
    path, settings = project / "a.cu", project / "cuda-lint.toml"
    assert await editor.open(path, kernels.SWITCHED) == []
    for text, expected in [
        ('defines = ["HASTY"]', [("shared-race", "error", 8)]),
        ('defines = ["HASTY"]\nseverity = { shared-race = "warning" }', [("shared-race", "warning", 8)]),
        ('defines = ["HASTY"]\nexclude = ["a.cu"]', []),
    ]:
        settings.write_text(text)
        tell(editor, settings)
        assert summary(await editor.shows(path, expected)) == expected


async def test_a_compilation_database_is_noticed_without_being_told(editor, project):
    await editor.open(project / "a.cu", kernels.SWITCHED)
    (project / "build").mkdir()
    entry = f'[{{"directory": "{project.as_posix()}", "file": "a.cu", "command": "nvcc -DHASTY -c a.cu"}}]'
    (project / "build" / "compile_commands.json").write_text(entry)
    assert await editor.shows(project / "a.cu", [("shared-race", "error", 8)])


async def test_wrong_settings_are_told_once_and_the_check_goes_on(editor, project):
    (project / "cuda-lint.toml").write_text("ignroe = []")
    assert summary(await editor.open(project / "a.cu", kernels.RACY)) == [RACE]
    await editor.type(project / "a.cu", kernels.SOUND)
    (told,) = editor.client.messages
    assert "did you mean 'ignore'" in told.message


@pytest.mark.parametrize(
    ("name", "text", "marked", "code", "words"),
    [
        ("cuda-lint.toml", "# ignroe = 1\nignroe = []", (1, 0, 6), "invalid-settings", "did you mean 'ignore'"),
        ("cuda-lint.toml", "confirm = true\narch = \n", (1, 0, 7), "invalid-settings", "not valid TOML"),
        ("cuda-lint.toml", "\nbaseline = 'gone.json'", (1, 0, 8), "invalid-settings", "--write-baseline"),
        ("cuda-lint.toml", "[launches]\nk.block = 1\nb.block = 'x'", (2, 0, 1), "invalid-settings", "not a size"),
        ("pyproject.toml", "arch = 1\n[tool.cuda-lint]\narch = 'x'", (2, 0, 4), "invalid-settings", "'x'"),
        ("compile_commands.json", "[", (0, 0, 0), "invalid-settings", "not valid JSON"),
        ("cuda-lint.toml", "[launches]\nsplit.grid = 1\nrevers.grid = 1", (2, 0, 6), "unknown-kernel", "'reverse'?"),
    ],
)
async def test_a_mistake_in_the_settings_is_marked_until_it_is_mended(editor, project, name, text, marked, code, words):
    (project / name).write_text(text)
    (project / "closed.cu").write_text(kernels.DIVERGENT)
    await editor.open(project / "a.cu", kernels.SOUND)
    await editor.type(project / "a.cu", kernels.RACY)
    (mark,) = editor.diagnostics(project / name)
    assert (mark.range.start.line, mark.range.start.character, mark.range.end.character) == marked
    assert mark.code == code and words in mark.message
    (project / name).unlink()
    tell(editor, project / name)
    assert await editor.shows(project / name, []) == []


async def test_a_missing_header_is_named_and_stands_out_only_where_it_may_matter(editor, project):
    (project / "outer.cuh").write_text('#include "fill.cuh"\n')
    (hint,) = await editor.open(
        project / "a.cu", '#include <vector>\n#include "log.h"\n#include "outer.cuh"\n' + kernels.SOUND
    )
    assert summary([hint]) == [("missing-header", "info", 2)] and hint.message.startswith("log.h was not found")
    assert editor.diagnostics(project / "outer.cuh") == []
    await editor.open(project / "b.cu", kernels.CALLER.replace("fill.cuh", "outer.cuh"))
    assert summary(editor.diagnostics(project / "outer.cuh")) == [("missing-header", "notice", 1)]


@pytest.mark.parametrize("language", ["cuda-cpp", "cpp"])
async def test_a_document_that_was_never_saved_is_checked(editor, language):
    new = Untitled("Untitled-1")
    editor.send_open(new, kernels.RACY, language)
    assert summary(await editor.settled(new)) == [RACE]
    result = await editor.simulate((await editor.lenses(new))[1].command.arguments[0] | {"open": False})
    assert list(result["sources"].values()) == ["untitled:Untitled-1"]
    editor.close(new)
    assert await editor.shows(new, []) == []


async def test_progress_while_it_indexes(editor, project):
    earlier = set(editor.client.progress_reports)
    await editor.open(project / "a.cuh", kernels.REVERSE)

    def finished():
        runs = [steps for token, steps in editor.client.progress_reports.items() if token not in earlier]
        return [steps for steps in runs if steps and steps[-1].kind == "end" and "indexing" in steps[0].message]

    assert (await editor.until(finished))[0][0].title == "cuda-lint"


async def test_each_workspace_folder_is_a_project(tmp_path):
    one, other, late = folders = [tmp_path / name for name in ("one", "other", "late")]
    for folder, helper in zip(folders, (kernels.HELPER, HASTY_HELPER, HASTY_HELPER), strict=True):
        (folder / "include").mkdir(parents=True)
        (folder / "include" / "fill.cuh").write_text(helper)
    async with started(folders=[one, other]) as editor:
        found = [summary(await editor.open(each / "src" / "a.cu", kernels.CALLER)) for each in folders]
        assert found == [[], [RACE], HEADER_MISSING]
        editor.send_open(Untitled("Untitled-1"), kernels.CALLER)
        assert await editor.settled(Untitled("Untitled-1")) == []  # it finds the first folder's header
        event = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(late.as_uri(), "late")], [])
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
        assert await editor.shows(late / "src" / "a.cu", [RACE])
