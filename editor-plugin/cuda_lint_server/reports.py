"""Carries out the command: runs the simulation with progress, and gets its report to the user."""

from __future__ import annotations

import asyncio
import tempfile
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from cuda_lint._ide import Page, UsageError, harmless, working_folder

from . import child, simulator
from .progress import Progress
from .session import Session
from .simulate import Argument


class Refusal(JsonRpcException):
    """A request that cannot be carried out. The message is for users."""

    CODE = types.LSPErrorCodes.RequestFailed.value


class Reports:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    async def simulate(self, session: Session, params: types.ExecuteCommandParams) -> dict[str, object]:
        argument = Argument.read(params.arguments)
        task = asyncio.current_task()
        assert task
        progress = Progress(self._server, "Simulating", params.work_done_token, on_cancel=task.cancel)
        progress.set("choosing the launch")
        try:
            page = await _run(session, argument, progress)
            if argument.open:
                self._open(page)
        except (UsageError, child.ChildFailed, OSError) as error:
            raise Refusal(f"Cannot simulate: {harmless(str(error))}") from None
        finally:
            progress.set(None)
        return {"kernel": page.kernel, "html": page.html, "sources": {each: session.uri(each) for each in page.paths}}

    def _open(self, page: Page) -> None:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="cuda-lint-", ignore_cleanup_errors=True)
        with tempfile.NamedTemporaryFile(prefix="report-", suffix=".html", dir=self._folder.name, delete=False) as file:
            file.write(page.html.encode(errors="replace"))
        window = self._server.client_capabilities.window
        if window and window.show_document and window.show_document.support:
            self._server.window_show_document(types.ShowDocumentParams(Path(file.name).as_uri(), external=True))
        else:
            self._server.window_show_message(
                types.ShowMessageParams(types.MessageType.Info, f"The report: {file.name}")
            )

    def remove(self) -> None:
        if self._folder:
            self._folder.cleanup()


async def _run(session: Session, argument: Argument, progress: Progress) -> Page:
    view = await session.view(argument.uri)
    if view is None:
        raise UsageError("the file is not open")
    simulation = argument.simulation(view)
    buffers = {path: each.text for path, each in session.documents.items()}
    work = partial(simulator.run, simulation, working_folder(simulation.path, session.folders), buffers)
    page = await child.run(work, progress.set)
    if isinstance(page, UsageError):
        raise page
    return page
