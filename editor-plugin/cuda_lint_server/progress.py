"""Shows the editor that work is going on."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer


class Progress:
    def __init__(
        self,
        server: LanguageServer,
        title: str,
        token: types.ProgressToken | None = None,
        on_cancel: Callable[[], object] | None = None,
    ) -> None:
        """A progress bar. Without a token from the editor, it asks for one each time that it begins."""
        self._server = server
        self._bar = server.work_done_progress
        self._title = title
        self._given = token
        self._on_cancel = on_cancel
        self._token: types.ProgressToken | None = None  # while it is shown
        self._message: str | None = None
        self._asking: asyncio.Task[None] | None = None

    def set(self, message: str | None, percentage: int | None = None) -> None:
        """Shows a message, or with None ends the bar."""
        is_news, self._message = message != self._message, message
        window = self._server.client_capabilities.window
        if self._token is not None and message is None:
            self._bar.end(self._token, types.WorkDoneProgressEnd())
            self._bar.tokens.pop(self._token, None)
            self._token = None
        elif message is None or not is_news:
            return
        elif self._token is not None:
            self._bar.report(self._token, types.WorkDoneProgressReport(message=message, percentage=percentage))
        elif self._given is not None:
            self._begin(self._given, message)
        elif window and window.work_done_progress and not self._asking:
            self._asking = asyncio.create_task(self._ask(message))

    async def _ask(self, first_message: str) -> None:
        token = str(uuid4())
        try:
            await self._bar.create_async(token)
        except JsonRpcException:
            return  # the editor refuses, and is not asked again
        self._asking = None
        self._begin(token, self._message or first_message)
        self.set(self._message)

    def _begin(self, token: types.ProgressToken, message: str) -> None:
        self._token = token
        self._bar.begin(
            token, types.WorkDoneProgressBegin(self._title, cancellable=bool(self._on_cancel), message=message)
        )
        if on_cancel := self._on_cancel:
            self._bar.tokens[token].add_done_callback(lambda _: on_cancel())
