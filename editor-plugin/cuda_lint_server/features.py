"""Registers the server's features. It leaves completion, navigation and formatting to a C++ server beside it."""

from __future__ import annotations

import json
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from cuda_lint._ide import CONFIGURATION_FILES, SOURCE_SUFFIXES, __version__

from . import actions, hovers, lenses, notebooks, simulate
from .markup import Markup
from .protocol import Protocol
from .reports import Reports
from .session import Session

# In seconds. An editor shows the answers of all its servers together, so a slow one here would hold up the others.
_HOVER_PATIENCE = 1.0
_ACTION_PATIENCE = 3.0


class Server(LanguageServer):
    session: Session  # from `initialize` on

    def __init__(self) -> None:
        # pygls would misapply an incremental change after a form feed.
        super().__init__(
            "cuda-lint",
            __version__,
            types.TextDocumentSyncKind.Full,
            notebook_document_sync=notebooks.SYNC,
            protocol_cls=Protocol,
        )
        self.reports = Reports(self)
        self.has_shut_down = False

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Answers a message that is not JSON. Any other error goes to the user, as pygls has it."""
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError) and isinstance(self.protocol, Protocol):
            self.protocol.reject(None, types.ErrorCodes.ParseError, f"the message is not JSON: {error}")
        else:
            super().report_server_error(error, source)


def make_server() -> Server:
    server = Server()
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.INITIALIZED)(_watch_files)
    server.feature(types.SHUTDOWN)(_shut_down)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(_follow_folders)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_follow_files)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensOptions(resolve_provider=False))(_lenses)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([actions.KIND]))(_actions)
    server.command(simulate.COMMAND)(_execute)
    # pygls's own handlers keep a future for each change for ever, and pass a command neither its token nor a cancel.
    replace = server.protocol.fm.add_builtin_feature
    replace(types.TEXT_DOCUMENT_DID_OPEN, partial(_open, server))
    replace(types.TEXT_DOCUMENT_DID_CHANGE, partial(_change, server))
    replace(types.TEXT_DOCUMENT_DID_CLOSE, partial(_close, server))
    replace(types.NOTEBOOK_DOCUMENT_DID_OPEN, partial(_open_notebook, server))
    replace(types.NOTEBOOK_DOCUMENT_DID_CHANGE, partial(_change_notebook, server))
    replace(types.NOTEBOOK_DOCUMENT_DID_CLOSE, partial(_close_notebook, server))
    replace(types.WORKSPACE_EXECUTE_COMMAND, partial(_execute, server))
    return server


def _initialize(ls: Server, params: types.InitializeParams) -> None:
    ls.session = Session(ls)
    ls.session.set_folders([*ls.workspace.folders] or [*filter(None, [ls.workspace.root_uri])])


def _watch_files(ls: Server, params: types.InitializedParams) -> None:
    workspace = ls.client_capabilities.workspace
    if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
        suffixes = ",".join(each.removeprefix(".") for each in SOURCE_SUFFIXES)
        patterns = [f"**/*.{{{suffixes}}}", *(f"**/{name}" for name in CONFIGURATION_FILES)]
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(each) for each in patterns])
        registration = types.Registration("cuda-lint-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(types.RegistrationParams([registration]))


def _shut_down(ls: Server, params: None) -> None:
    ls.has_shut_down = ls.session.is_over = True
    ls.reports.remove()  # some editors kill the server straight after this


def _follow_folders(ls: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    ls.session.set_folders([*ls.workspace.folders])


def _follow_files(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    ls.session.follow_disk([each.uri for each in params.changes])


def _open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    ls.session.open(document.uri, document.language_id, document.text, document.version)


def _change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:
        ls.session.edit(params.text_document.uri, params.content_changes[-1].text, params.text_document.version)


def _close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.session.close(params.text_document.uri)


def _open_notebook(ls: Server, params: types.DidOpenNotebookDocumentParams) -> None:
    ls.session.open_notebook(params)


def _change_notebook(ls: Server, params: types.DidChangeNotebookDocumentParams) -> None:
    if params.change.cells:
        ls.session.edit_notebook(params.notebook_document.uri, params.change.cells)


def _close_notebook(ls: Server, params: types.DidCloseNotebookDocumentParams) -> None:
    ls.session.close_notebook(params.notebook_document.uri)


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    client = ls.client_capabilities.text_document
    formats = (client and client.hover and client.hover.content_format) or ()
    view = await ls.session.view(params.text_document.uri, _HOVER_PATIENCE)
    return hovers.hover(view, params.position, Markup(types.MarkupKind.Markdown in formats)) if view else None


async def _lenses(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    view = await ls.session.view(params.text_document.uri)
    return list(lenses.lenses(view)) if view else []


async def _actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    if params.context.only and not {actions.KIND, types.CodeActionKind.Empty} & {*params.context.only}:
        return []
    view = await ls.session.view(params.text_document.uri, _ACTION_PATIENCE)
    if view is None:
        return []
    offered = actions.Actions(view, params.range, ls.session.documents, ls.client_capabilities)
    fixes = await ls.session.fixes(offered.findings, _ACTION_PATIENCE)
    return list(offered.all(fixes)) if ls.session.is_current(view) else []


async def _execute(ls: Server, params: types.ExecuteCommandParams) -> dict[str, Any]:
    if params.command != simulate.COMMAND:
        raise JsonRpcInvalidParams(f"there is no command {params.command!r}")
    return await ls.reports.simulate(ls.session, params)
