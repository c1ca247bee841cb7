"""Plays an editor, on top of pytest-lsp's client."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.protocol import default_converter
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

PROGRAM = [sys.executable, "-m", "cuda_lint"]
PATIENCE = 120
SEVERITIES = {1: "error", 2: "warning", 3: "notice", 4: "info"}


def capabilities(name="visual-studio-code"):
    found = client_capabilities(name)
    found.experimental = {"cudaLintStatus": True}
    return found


class Untitled(str):
    """Stands in for the path of a document that has never been saved."""

    def as_uri(self):
        return f"untitled:{self}"


class Editor:
    def __init__(self):
        self.client = LanguageClient(converter_factory=default_converter)
        self.published = []
        self.statuses = {}
        self.registrations = []
        self.lens_refreshes = 0
        self.texts = {}
        self._versions = {}
        features = {
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: self.published.append(params),
            types.CLIENT_REGISTER_CAPABILITY: lambda params: self.registrations.extend(params.registrations),
            types.WORKSPACE_CODE_LENS_REFRESH: lambda _: setattr(self, "lens_refreshes", self.lens_refreshes + 1),
            "cuda-lint/status": lambda params: self.statuses.update({params.uri: params}),
        }
        register_lsp_features(self.client, DEFAULT_CLIENT_FEATURES | features)

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not (result := condition()):
                await asyncio.sleep(0.005)
        return result

    async def open(self, path, text=None):
        """Saves the text first, and gives the settled diagnostics."""
        if text is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        self.send_open(path, path.read_bytes().decode())
        return await self.settled(path)

    def send_open(self, path, text, language="cuda-cpp"):
        self.texts[path], self._versions[path] = text, self._versions.get(path, 0) + 1
        item = types.TextDocumentItem(path.as_uri(), language, self._versions[path], text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def send_change(self, path, text):
        self.texts[path], self._versions[path] = text, self._versions[path] + 1
        document = types.VersionedTextDocumentIdentifier(self._versions[path], path.as_uri())
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return self._versions[path]

    async def type(self, path, text):
        """Gives the first diagnostics of the new version."""
        version = self.send_change(path, text)
        sent = await self.until(lambda: [each for each in self.history(path) if each.version == version])
        return list(sent[0].diagnostics)

    def close(self, path):
        del self.texts[path]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(_document(path)))

    async def settled(self, path):
        def is_settled():
            status = self.statuses.get(path.as_uri())
            return status and status.settled and status.version == self._versions[path]

        await self.until(is_settled)
        return self.diagnostics(path)

    def history(self, path):
        return [each for each in self.published if each.uri == path.as_uri()]

    def diagnostics(self, path):
        return list(self.history(path)[-1].diagnostics) if self.history(path) else []

    async def shows(self, path, expected):
        await self.until(lambda: summary(self.diagnostics(path)) == expected)
        return self.diagnostics(path)

    def position(self, path, word):
        """For text that is ASCII."""
        before = self.texts[path][: self.texts[path].index(word)]
        return types.Position(before.count("\n"), len(before.rpartition("\n")[2]))

    async def hover(self, path, word):
        params = types.HoverParams(_document(path), self.position(path, word))
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value

    async def lenses(self, path):
        return await self.client.text_document_code_lens_async(types.CodeLensParams(_document(path)))

    async def actions(self, path, word, only=None):
        at = self.position(path, word)
        params = types.CodeActionParams(_document(path), types.Range(at, at), types.CodeActionContext([], only))
        return {each.title: each for each in await self.client.text_document_code_action_async(params)}

    async def action(self, path, word, title):
        """A fix that is not verified in time comes with a later request."""
        async with asyncio.timeout(PATIENCE):
            while not (found := [each for name, each in (await self.actions(path, word)).items() if title in name]):
                await asyncio.sleep(0.05)
        return found[0]

    async def apply(self, path, action):
        lines = self.texts[path].splitlines(keepends=True)
        edit = action.edit
        edits = edit.changes[path.as_uri()] if edit.changes else edit.document_changes[0].edits
        text = self.texts[path]
        for each in reversed(edits):
            start, end = (sum(map(len, lines[: at.line])) + at.character for at in (each.range.start, each.range.end))
            text = text[:start] + each.new_text + text[end:]
        self.send_change(path, text)
        return await self.settled(path)

    def simulate(self, argument, token=None):
        params = types.ExecuteCommandParams("cuda-lint.simulate", [argument], token)
        return self.client.workspace_execute_command_async(params)

    def progress(self):
        return [step for steps in self.client.progress_reports.values() for step in steps]


@asynccontextmanager
async def started(abilities=None, folders=()):
    editor = Editor()
    client = await ClientServerConfig([*PROGRAM, "server"], client_factory=lambda: editor.client).start()
    workspace = [types.WorkspaceFolder(each.as_uri(), each.name) for each in folders]
    try:
        params = types.InitializeParams(abilities or capabilities(), workspace_folders=workspace)
        editor.offers = (await client.initialize_session(params)).capabilities
        yield editor
    finally:
        await asyncio.wait_for(client.shutdown_session(), PATIENCE)
        await client.stop()


def summary(diagnostics):
    return [(each.code, SEVERITIES[each.severity], each.range.start.line + 1) for each in diagnostics]


def related(diagnostic):
    places = ((each.location, each.message) for each in diagnostic.related_information)
    return [
        (to_fs_path(at.uri).replace("\\", "/").rpartition("/")[2], at.range.start.line + 1, text) for at, text in places
    ]


def command_line(folder, *names):
    done = subprocess.run(
        [*PROGRAM, "--format", "json", "--no-cache", *names], cwd=folder, capture_output=True, check=False
    )
    return json.loads(done.stdout)["findings"]


def _document(path):
    return types.TextDocumentIdentifier(path.as_uri())
