import asyncio
import os
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.server import kernels
from tests.server.driver import started

pytestmark = pytest.mark.asyncio(loop_scope="session")
has_proc = pytest.mark.skipif(sys.platform != "linux", reason="it reads the list of processes from /proc")
ENDLESS = "grid=2000000000 block=256"


async def lens_argument(editor, path):
    return (await editor.lenses(path))[1].command.arguments[0]


def children(editor):
    pid = editor.client._server.pid
    return {
        int(each) for task in Path(f"/proc/{pid}/task").iterdir() for each in (task / "children").read_text().split()
    }


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


async def test_the_lens_replays_the_witness_on_the_unsaved_text(editor, project):
    path = project / "a.cu"
    await editor.open(path, kernels.SOUND)
    await editor.type(path, kernels.RACY.replace("  int t", "  // <script>alert(1)</script>\n  int t"))
    result = await editor.simulate(await lens_argument(editor, path))
    assert result["kernel"] == "reverse"
    assert "shared-race" in result["html"] and f'data-path="{path}" data-line="6"' in result["html"]
    assert "<script" not in result["html"]
    (shown,) = await editor.until(lambda: editor.client.shown_documents)
    assert shown.external and Path(to_fs_path(shown.uri)).read_text(encoding="utf-8") == result["html"]
    editor.client.shown_documents.clear()


async def test_a_launch_can_be_given(editor, project):
    await editor.open(project / "a.cu", kernels.SOUND)
    argument = await lens_argument(editor, project / "a.cu") | {"launch": "grid=1 block=(256,2)", "open": False}
    editor.client.progress_reports["mine"] = []
    assert "1 block of 512 threads" in (await editor.simulate(argument, token="mine"))["html"]
    kinds = [each.kind for each in editor.client.progress_reports["mine"]]
    assert (kinds[0], kinds[-1], editor.client.shown_documents) == ("begin", "end", [])


async def test_arguments_can_be_given(editor, project):
    await editor.open(project / "a.cu", '__global__ void k(int n, float x) { printf("got %d, %.1f", n, x); }')
    given = {"launch": "n = -7, grid=1 x=2.5f block=dim3(1, 1)", "open": False}
    assert "got -7, 2.5" in (await editor.simulate(await lens_argument(editor, project / "a.cu") | given))["html"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"launch": "blok=3"}, "did you mean 'block'"),
        ({"launch": "dat=null"}, "did you mean 'data'"),
        ({"launch": "data=x"}, "'x' is not a number"),
        ({"launch": "grid 4"}, "cannot read 'grid 4'"),
        ({"launch": "block=4096"}, "1024"),
        ({"rule": "warp-race"}, "no warp-race finding"),
        ({"position": {"line": 900, "character": 0}}, "no kernel on line 901"),
        ({"uri": "file:///not/open.cu"}, "not open"),
        ({"position": "here"}, "takes one argument"),
    ],
)
async def test_a_wrong_request_says_why(editor, project, change, message):
    await editor.open(project / "a.cu", kernels.SOUND)
    with pytest.raises(JsonRpcException) as refusal:
        await editor.simulate(await lens_argument(editor, project / "a.cu") | change)
    assert message in refusal.value.message.replace(",", "")


async def start_endless_run(editor, path):
    await editor.open(path, kernels.SOUND)
    argument = await lens_argument(editor, path) | {"launch": ENDLESS}
    params = types.ExecuteCommandParams("cuda-lint.simulate", [argument], "long")
    steps = editor.client.progress_reports["long"] = []
    answer = asyncio.wrap_future(
        editor.client.protocol.send_request(types.WORKSPACE_EXECUTE_COMMAND, params, msg_id="long")
    )
    await editor.until(lambda: len(steps) > 1)
    return answer


@has_proc
@pytest.mark.parametrize("by_progress", [False, True])
async def test_a_run_can_be_cancelled_and_checks_go_on_beside_it(editor, project, by_progress):
    answer = await start_endless_run(editor, project / "a.cu")
    running = children(editor)
    assert await editor.type(project / "a.cu", kernels.RACY)
    if by_progress:
        editor.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams("long"))
    else:
        editor.client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams("long"))
    with pytest.raises(JsonRpcException) as refusal:
        await answer
    assert refusal.value.code == types.LSPErrorCodes.RequestCancelled
    assert not all(map(is_running, running))


@has_proc
@pytest.mark.parametrize("is_killed", [False, True])
async def test_no_process_outlives_the_server(project, tmp_path_factory, monkeypatch, is_killed):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path_factory.mktemp("cold")))
    async with started() as editor:
        await editor.open(project / "a.cu", kernels.SOUND)
        await editor.until(lambda: any("compiling" in (each.message or "") for each in editor.progress()))
        running, server = children(editor), editor.client._server
        if is_killed:
            editor.client.capabilities = None  # there is nobody left to shut down
            os.kill(server.pid, 9)
    assert await asyncio.wait_for(server.wait(), 60) == (-9 if is_killed else 0)
    assert running and await editor.until(lambda: not any(map(is_running, running)))
