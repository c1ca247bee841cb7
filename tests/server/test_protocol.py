"""What a client gets that breaks the protocol's rules. It speaks raw JSON, as no client library would send these."""

import json
import subprocess

import pytest

from tests.server.driver import PATIENCE, PROGRAM

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS, NOT_INITIALIZED = -32700, -32600, -32601, -32602, -32002
HOVER = {"textDocument": {"uri": "file:///a.cu"}, "position": {"line": 0, "character": 0}}
OPEN = {"textDocument": {"uri": "file:///a.cu", "languageId": "cuda", "version": 1, "text": ""}}


class Client:
    def __init__(self, process):
        self.process = process

    def send(self, message):
        body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def exchange(self, message):
        """The id and the error code of the very next message from the server."""
        self.send(message)
        headers = dict(line.split(b": ") for line in iter(lambda: self.process.stdout.readline().strip(), b""))
        answer = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
        return answer["id"], answer["error"]["code"] if "error" in answer else None

    def ask(self, method, params=None):
        answered, code = self.exchange(
            {"id": method, "method": method} | ({} if params is None else {"params": params})
        )
        assert answered == method
        return code


@pytest.fixture
def client():
    with subprocess.Popen([*PROGRAM, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Client(process)
        process.kill()


def test_each_request_is_answered_at_each_stage_of_a_session(client):
    client.send({"method": "textDocument/didOpen", "params": OPEN})
    assert client.ask("textDocument/hover", HOVER) == client.ask("shutdown") == NOT_INITIALIZED
    assert client.ask("initialize", {}) == INVALID_PARAMS
    assert client.ask("initialize", {"capabilities": {}}) is None
    assert client.ask("initialize", {"capabilities": {}}) == INVALID_REQUEST

    client.send({"method": "textDocument/didOpen", "params": {"textDocument": 3}})
    client.send({"method": "$/unknown"})
    for params in (None, {}, [], HOVER | {"position": "here"}, HOVER | {"position": {"line": -1, "character": 0}}):
        assert client.ask("textDocument/hover", params) == INVALID_PARAMS
    assert client.ask("no/such") == client.ask("textDocument/completion", {}) == NO_METHOD
    assert client.exchange(b"{not json") == client.exchange(b'"\xff"') == (None, PARSE_ERROR)
    assert client.exchange(b"[]") == (None, INVALID_REQUEST)
    assert (
        client.exchange(b'{"id": 7, "method": "shutdown"}')
        == client.exchange({"id": 7, "method": 1})
        == (7, INVALID_REQUEST)
    )
    assert client.ask("textDocument/hover", HOVER) is None

    assert client.ask("shutdown") is None
    assert client.ask("textDocument/hover", HOVER) == client.ask("shutdown") == INVALID_REQUEST
    client.send({"method": "exit"})
    assert client.process.wait(PATIENCE) == 0


def test_an_exit_with_no_shutdown_is_a_failure(client):
    client.send({"method": "exit"})
    assert client.process.wait(PATIENCE) == 1
