"""Answers the messages that cannot be handled, with the errors that LSP and JSON-RPC prescribe.

pygls leaves most of them unanswered, so the client would wait for ever.
"""

from __future__ import annotations

import logging
from typing import Any, NamedTuple

from lsprotocol import types
from lsprotocol.types import ErrorCodes
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol


class _Rejected(NamedTuple):
    """Takes the place of a message that is not to be handled."""

    message: dict[str, Any]
    code: ErrorCodes
    reason: str


class Protocol(LanguageServerProtocol):
    _is_initialized = False

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls calls this for each JSON object in a message, and last for the message itself."""
        if "jsonrpc" not in data or "method" not in data:
            return super().structure_message(data)
        method = data["method"]
        if data["jsonrpc"] != self.VERSION or not isinstance(method, str):
            return _Rejected(data, ErrorCodes.InvalidRequest, "this is not a JSON-RPC 2.0 request")
        if method != types.EXIT and (objection := self._objection(method)):
            return _Rejected(data, *objection)
        try:
            return super().structure_message(data)
        except JsonRpcException:
            return _Rejected(data, ErrorCodes.InvalidParams, f"the parameters of {method} are not as LSP defines them")

    def _objection(self, method: str) -> tuple[ErrorCodes, str] | None:
        """Why the method cannot be called at this stage of the session, if it cannot."""
        if self._shutdown:
            return ErrorCodes.InvalidRequest, "the server has been shut down"
        if method == types.INITIALIZE:
            return (ErrorCodes.InvalidRequest, "the server is initialized already") if self._is_initialized else None
        if not self._is_initialized:
            return ErrorCodes.ServerNotInitialized, "send initialize first"
        if method not in (*self.fm.builtin_features, *self.fm.features, types.CANCEL_REQUEST):
            return ErrorCodes.MethodNotFound, f"there is no method {method}"
        return None

    def handle_message(self, message: Any) -> None:
        if isinstance(message, _Rejected):
            if "id" in message.message:
                self.reject(message.message["id"], message.code, message.reason)
            elif message.code is not ErrorCodes.MethodNotFound:
                logging.error("a notification was dropped: %s", message.reason)
        elif not hasattr(message, "jsonrpc"):
            given = message.get("id") if isinstance(message, dict) else None
            self.reject(given, ErrorCodes.InvalidRequest, "this is not a JSON-RPC 2.0 request")
        else:
            self._is_initialized |= isinstance(message, types.InitializeRequest)
            super().handle_message(message)

    def reject(self, request: object, code: ErrorCodes, reason: str) -> None:
        """Answers the request with this id, or with None one whose id could not be read."""
        self._send_data({"jsonrpc": self.VERSION, "id": request, "error": {"code": code.value, "message": reason}})
