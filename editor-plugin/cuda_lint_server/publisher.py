"""Sends the editor what has changed from one snapshot to the next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from cuda_lint._ide import Level, Snapshot, Status, file_of, harmless

from . import diagnostics
from .documents import Document
from .lenses import lenses
from .positions import Positions
from .view import View

STATUS = "cuda-lint/status"
STATUS_CAPABILITY = "cudaLintStatus"


class Publisher:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._diagnostics: dict[str, types.PublishDiagnosticsParams] = {}
        self._statuses: dict[str, Mapping[str, object]] = {}
        self._lenses: dict[str, list[types.Command | None]] = {}
        self._errors: Sequence[str] = ()

    def forget(self, path: str) -> None:
        """Has everything about a document sent again. An editor drops it when the document is closed or reloaded."""
        self._statuses.pop(path, None)
        self._lenses.pop(path, None)
        if sent := self._diagnostics.get(path):
            self._diagnostics[path] = types.PublishDiagnosticsParams(sent.uri, sent.diagnostics, version=-1)

    def publish(self, snapshot: Snapshot, documents: Mapping[str, Document], positions: Positions) -> None:
        results = snapshot.documents
        current = {
            path: each for path, each in documents.items() if path in results and results[path].version == each.serial
        }
        found = defaultdict(list)
        for shown in snapshot.findings:
            found[shown.location.path].append(diagnostics.of_finding(shown, positions))
        for notice in snapshot.notices:
            found[notice.location.path].append(diagnostics.of_notice(notice, positions))
        live = {each.uri for each in documents.values()}
        for path in dict.fromkeys([*current, *found, *self._diagnostics]):
            sent = self._diagnostics.get(path)
            if path in current:
                # A new document was saved, or a cell was deleted.
                if sent and sent.uri not in live and not sent.uri.startswith("file:"):
                    self._send(path, types.PublishDiagnosticsParams(sent.uri, []))
                self._send(path, types.PublishDiagnosticsParams(current[path].uri, found[path], current[path].version))
            elif path not in documents and path not in results:
                uri = sent.uri if sent else positions.uri(path)
                # A cell that is not open has no URI, and one that has moved has a new path.
                is_cell = file_of(path) != path
                if not (is_cell and (uri in live or not sent)):
                    self._send(path, types.PublishDiagnosticsParams(uri, [] if is_cell else found[path]))
                if is_cell or not found[path]:
                    self._diagnostics.pop(path, None)
        views = [View(path, snapshot, positions) for path in current]
        self._refresh_lenses(views)
        self._announce_errors([each.message for each in snapshot.notices if each.level is Level.ERROR])
        for view in views:
            self._tell_status(view, current[view.path], snapshot.is_settled and len(current) == len(documents))

    def _send(self, path: str, params: types.PublishDiagnosticsParams) -> None:
        if params != self._diagnostics.get(path):
            self._diagnostics[path] = params
            self._server.text_document_publish_diagnostics(params)

    def _refresh_lenses(self, views: Sequence[View]) -> None:
        """Has the editor ask for lenses that have changed. By itself it asks only after an edit."""
        now = {view.path: [each.command for each in lenses(view)] for view in views}
        has_changed = any(self._lenses.get(path, []) != each for path, each in now.items())
        self._lenses.update(now)
        workspace = self._server.client_capabilities.workspace
        if has_changed and workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self._server.workspace_code_lens_refresh(None)

    def _announce_errors(self, errors: Sequence[str]) -> None:
        """Shows each new error in the set-up as a message too, as it is most often marked in a file that is closed."""
        for each in errors:
            if each not in self._errors:
                # VS Code would make a link of `[label](command:name)`, and an error quotes the project's files.
                message = f"cuda-lint: {harmless(each)}".replace("](", "] (")
                self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))
        self._errors = errors

    def _tell_status(self, view: View, document: Document, is_settled: bool) -> None:
        experimental = self._server.client_capabilities.experimental
        if not (isinstance(experimental, Mapping) and experimental.get(STATUS_CAPABILITY)):
            return
        states = [each.report.status for each in view.results.kernels if each.report.status is not Status.INACTIVE]
        status = {
            "uri": document.uri,
            "version": document.version,
            "settled": is_settled,
            "kernels": len(states),
            "checked": states.count(Status.CHECKED),
        }
        if status != self._statuses.get(view.path):
            self._statuses[view.path] = status
            self._server.protocol.notify(STATUS, status)
