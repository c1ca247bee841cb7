"""Kernels in Python files and in the cells of notebooks."""

import pytest
from lsprotocol import types

from tests.cuda_lint.embedded.scripts import MIRROR, WITH_COPY, launching_mirror
from tests.server.driver import summary

pytestmark = pytest.mark.asyncio(loop_scope="session")
SCRIPT = launching_mirror(f'"""{MIRROR}"""')
PROGRAM = f"%%cuda\n{MIRROR}void run(float* data) {{ mirror<<<1, 64>>>(data); }}\n"


async def test_a_race_in_a_string_is_shown_and_fixed(editor, project):
    path = project / "main.py"
    assert summary(await editor.open(path, SCRIPT)) == [("shared-race", "error", 5)]
    assert [each.command.title for each in await editor.lenses(path)] == ["cuda-lint: 1 error, checked"]
    assert "64 threads" in await editor.hover(path, "kernel((1,)")
    assert await editor.apply(path, await editor.action(path, "tile[63", "__syncthreads()")) == []


async def test_findings_move_with_the_text_and_follow_the_python(editor, project):
    path = project / "main.py"
    await editor.open(path, SCRIPT)
    assert summary(await editor.type(path, "\n" + SCRIPT)) == [("shared-race", "error", 6)]
    editor.send_change(path, SCRIPT.replace("(64,)", "(32,)"))
    assert "shared-race" not in [each.code for each in await editor.settled(path)]


@pytest.mark.parametrize(
    ("text", "word", "comment"),
    [
        (SCRIPT, "tile[63", "    // cuda-lint: ignore"),
        (WITH_COPY + "copy((1,), (2048,), x)", "(2048", "\n# cuda-lint:"),
    ],
)
async def test_a_suppression_is_a_comment_of_the_language_at_that_line(editor, project, text, word, comment):
    path = project / "main.py"
    await editor.open(path, text)
    left = await editor.apply(path, await editor.action(path, word, "Suppress"))
    assert comment in editor.texts[path] and [each.code for each in left] == ["invalid-comment"]  # it needs a reason


async def test_a_python_file_with_no_cuda_has_nothing(editor, project):
    assert await editor.open(project / "plain.py", "print(1)  # cuda-lint: nonsense") == []


class Cell(str):
    def as_uri(self):
        return f"vscode-notebook-cell:/lesson.ipynb#{self}"

    def entry(self, kind=types.NotebookCellKind.Code):
        return types.NotebookCell(kind, self.as_uri())

    def item(self, text):
        return types.TextDocumentItem(self.as_uri(), "python", 1, text)


async def test_findings_stay_with_their_cell(editor, project):
    uri, (title, racy, added) = (project / "lesson.ipynb").as_uri(), map(Cell, "abc")
    notebook = types.NotebookDocument(
        uri, "jupyter-notebook", 1, [title.entry(types.NotebookCellKind.Markup), racy.entry()]
    )
    editor.client.notebook_document_did_open(
        types.DidOpenNotebookDocumentParams(notebook, [title.item(MIRROR), racy.item(PROGRAM)])
    )

    def change(**parts):
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**parts))
        identifier = types.VersionedNotebookDocumentIdentifier(2, uri)
        editor.client.notebook_document_did_change(types.DidChangeNotebookDocumentParams(identifier, event))

    def splice(start, count, cells=(), opened=()):
        array = types.NotebookCellArrayChange(start, count, list(cells))
        change(structure=types.NotebookDocumentCellChangeStructure(array, list(opened)))

    [race] = await editor.shows(racy, [("shared-race", "error", 5)])
    assert race.related_information[0].location.uri == racy.as_uri() and editor.diagnostics(title) == []

    splice(0, 0, [added.entry()], [added.item("\n" + PROGRAM)])
    await editor.shows(added, [("shared-race", "error", 6)])
    await editor.shows(racy, [("shared-race", "error", 5)])
    assert [each.command.title for each in await editor.lenses(racy)] == ["cuda-lint: 1 error, checked"]

    splice(0, 1)
    await editor.shows(added, [])
    await editor.shows(racy, [("shared-race", "error", 5)])

    at = types.Range(types.Position(4, 0), types.Position(4, 0))
    typed = [types.TextDocumentContentChangePartial(at, "__syncthreads();\n")]
    document = types.VersionedTextDocumentIdentifier(2, racy.as_uri())
    change(text_content=[types.NotebookDocumentCellContentChanges(document, typed)])
    await editor.shows(racy, [])
    editor.client.notebook_document_did_close(
        types.DidCloseNotebookDocumentParams(types.NotebookDocumentIdentifier(uri), [])
    )
