"""Holds the open documents and the latest results, on the protocol's thread, and passes changes to the worker."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from typing import ParamSpec

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from cuda_lint._ide import Fix, OpenCell, ReportedFinding, Snapshot, cell_path, file_of, is_fixable

from . import child, simulator
from .documents import Document
from .notebooks import Cell, Notebook
from .positions import Positions, path_of, untitled_path
from .progress import Progress
from .publisher import Publisher
from .view import View
from .worker import Listener, Worker

P = ParamSpec("P")


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self.documents: dict[str, Document] = {}  # by path
        self.folders: Sequence[str] = ()
        self.is_over = False
        self._server = server
        self._loop = asyncio.get_running_loop()
        self._untitled: dict[str, str] = {}  # the paths of unsaved documents, by URI
        self._notebooks: dict[str, tuple[str, Notebook]] = {}  # each with its path, by URI
        self._serials = count()
        self._snapshot = Snapshot({}, (), {}, (), is_settled=False)
        self._has_changed = asyncio.Event()
        self._publisher = Publisher(server)
        self._warming: asyncio.Task[None] | None = None
        listeners = self._here(self._show), self._here(Progress(server, "cuda-lint").set), self._here(self._warm_engine)
        self._worker = Worker(Listener(*listeners))

    def _here(self, function: Callable[P, None]) -> Callable[P, None]:
        """Wraps a function so that the worker can have it called on this thread."""

        def call(*args: P.args, **kwargs: P.kwargs) -> None:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(lambda: None if self.is_over else function(*args, **kwargs))

        return call

    def open(self, uri: str, language: str, text: str, version: int) -> None:
        if path := untitled_path(uri, language, next(iter(self.folders), None)):
            self._untitled[uri] = path
        self.edit(uri, text, version)

    def uri(self, path: str) -> str:
        return self._positions().uri(path)

    def _path(self, uri: str) -> str | None:
        as_cell = (path for path, each in self.documents.items() if each.uri == uri)
        return self._untitled.get(uri) or path_of(uri) or next(as_cell, None)

    def edit(self, uri: str, text: str, version: int) -> None:
        """Sets a document's text, and opens the document if it is not open."""
        if not (path := self._path(uri)):
            return
        is_open = path in self.documents
        if not is_open:
            self._publisher.forget(path)
        text = " " + text[1:] if text.startswith("\N{BYTE ORDER MARK}") else text
        document = self.documents[path] = Document(uri, version, next(self._serials), text)
        self._worker.change(lambda workspace: workspace.edit(path, document.text, document.serial), is_typed=is_open)

    def close(self, uri: str) -> None:
        path = self._untitled.pop(uri, None) or path_of(uri)
        # Saving a new document may open its file before it closes the untitled one of the same path.
        if path in self.documents and self.documents[path].uri.partition(":")[0] == uri.partition(":")[0]:
            del self.documents[path]
            self._publisher.forget(path)
            self._worker.change(lambda workspace: workspace.close(path))
            self._announce()

    def open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        uri = params.notebook_document.uri
        path = path_of(uri) or untitled_path(uri, "notebook", next(iter(self.folders), None))
        if path and path.lower().endswith(".ipynb"):
            self._notebooks[uri] = path, (notebook := Notebook(params, self._encoding))
            self._set_cells(path, notebook.cells, is_typed=False)

    def edit_notebook(self, uri: str, changes: types.NotebookDocumentCellChanges) -> None:
        if uri in self._notebooks:
            path, notebook = self._notebooks[uri]
            notebook.change(changes)
            self._set_cells(path, notebook.cells, is_typed=True)

    def close_notebook(self, uri: str) -> None:
        if uri in self._notebooks:
            path, _ = self._notebooks.pop(uri)
            self._drop_cells(path, forgets=True)
            self._worker.change(lambda workspace: workspace.close(path))
            self._announce()

    def _set_cells(self, path: str, cells: Sequence[Cell], is_typed: bool) -> None:
        """A cell's path goes by its number, so it changes when another is added above."""
        self._drop_cells(path, forgets=False)
        serial = next(self._serials)
        for number, each in enumerate(cells, 1):
            self.documents[cell_path(path, number)] = Document(each.uri, each.version, serial, each.text)
        opened = [OpenCell(each.text, each.is_code, serial) for each in cells]
        self._worker.change(lambda workspace: workspace.edit_notebook(path, opened), is_typed)

    def _drop_cells(self, notebook: str, forgets: bool) -> None:
        for path in [each for each in self.documents if each != notebook and file_of(each) == notebook]:
            del self.documents[path]
            if forgets:
                self._publisher.forget(path)

    def set_folders(self, uris: Sequence[str]) -> None:
        folders = self.folders = [path for uri in uris if (path := path_of(uri))]
        self._worker.change(lambda workspace: workspace.set_folders(folders))

    def follow_disk(self, uris: Sequence[str]) -> None:
        if paths := [path for uri in uris if (path := path_of(uri)) and path not in self.documents]:
            self._worker.change(lambda workspace: workspace.follow_disk(paths))

    async def view(self, uri: str, patience: float | None = None) -> View | None:
        """Waits for the first results of the document's latest text. None if it is not open, or they take too long."""
        path = self._path(uri)
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while path and path in self.documents:
                    results = self._snapshot.documents.get(path)
                    if results and results.version == self.documents[path].serial:
                        return View(path, self._snapshot, self._positions())
                    await self._has_changed.wait()
        return None

    def is_current(self, view: View) -> bool:
        """Whether no document has changed since the view was made."""
        serials = {path: each.serial for path, each in self.documents.items()}
        return serials == {path: each.version for path, each in view.snapshot.documents.items()}

    async def fixes(self, findings: Sequence[ReportedFinding], patience: float) -> list[Fix | None]:
        """The fix of each finding, if one is found in time. A slower search goes on, for the next request."""
        answers = [
            asyncio.wrap_future(self._worker.find_fix(each)) if is_fixable(each.finding) else None for each in findings
        ]
        try:
            if awaited := [each for each in answers if each]:
                await asyncio.wait(awaited, timeout=patience)
        except asyncio.CancelledError:
            for each in filter(None, answers):
                each.cancel()
            raise
        return [each.result() if each and each.done() else None for each in answers]

    @property
    def _encoding(self) -> str:
        return self._server.server_capabilities.position_encoding or types.PositionEncodingKind.Utf16

    def _positions(self) -> Positions:
        return Positions(
            self._encoding, self._snapshot.sources, {path: each.uri for path, each in self.documents.items()}
        )

    def _show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._announce()
        self._publisher.publish(snapshot, self.documents, self._positions())

    def _announce(self) -> None:
        self._has_changed.set()
        self._has_changed.clear()

    def _warm_engine(self) -> None:
        if self._warming is None:
            self._warming = asyncio.create_task(self._warm())

    async def _warm(self) -> None:
        progress = Progress(self._server, "cuda-lint")
        try:
            await child.run(simulator.warm, progress.set)
        except (child.ChildFailed, OSError) as error:
            logging.error("the simulator could not be compiled ahead: %s", error)
        progress.set(None)
        self._worker.allow_compiling()
