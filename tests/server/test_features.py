import attrs
import pytest
from lsprotocol import types

from tests.server import kernels
from tests.server.driver import capabilities, started, summary

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_it_offers_nothing_that_a_cpp_server_would_clash_with(editor):
    offered = {name for name, value in attrs.asdict(editor.offers).items() if value and name.endswith("provider")}
    assert offered == {"hover_provider", "code_lens_provider", "code_action_provider", "execute_command_provider"}
    assert list(editor.offers.execute_command_provider.commands) == ["cuda-lint.simulate"]


async def test_each_kernel_has_its_state_and_a_way_to_simulate(editor, project):
    partial = kernels.REVERSE.replace("reverse", "partial").replace("__syncthreads()", "mystery(tile)")
    text = f"{kernels.RACY}template <class T>\n__global__ void idle() {{}}\n{partial}#if 0\n{kernels.DIVERGENT}#endif\n"
    refreshes = editor.lens_refreshes
    await editor.open(project / "a.cu", text)
    lenses = await editor.lenses(project / "a.cu")
    assert [(each.range.start.line + 1, each.command.title[:34]) for each in lenses] == [
        (1, "cuda-lint: 1 error, checked"),
        (1, "Simulate"),
        (8, "cuda-lint: proved"),
        (8, "Simulate"),
        (10, "cuda-lint: partly checked: mystery"),
        (10, "Simulate"),
        (18, "cuda-lint: not checked: it is in a"),
    ]
    assert [each.command.arguments[0].get("rule") for each in lenses[1::2]] == ["shared-race", None, None]
    assert editor.lens_refreshes > refreshes


async def test_overloads_have_their_own_counts(editor, project):
    await editor.open(project / "a.cu", kernels.RACY + kernels.REVERSE.replace("float* data", "int* data"))
    titles = [each.command.title for each in await editor.lenses(project / "a.cu")]
    assert titles[::2] == ["cuda-lint: 1 error, checked", "cuda-lint: proved, with 1 assumption"]


async def test_hover_on_a_kernel(editor, project):
    await editor.open(project / "a.cu", kernels.SOUND)
    hover = await editor.hover(project / "a.cu", "reverse")
    for part in ("`reverse<<<1, 256>>>`", "256 threads in 8 warps", "static 1,024 bytes", "sm\\_80: at most 100%"):
        assert part in hover
    assert "Register use is unknown" in hover and "guess" not in hover


async def test_hover_on_a_launch_of_a_kernel_from_another_file(editor, project):
    (project / "cuda-lint.toml").write_text('arch = "gtx980"')
    (project / "kernel.cu").write_text(kernels.REVERSE)
    launch = "void run(float* data, int n) { reverse<<<n, 200, 32768>>>(data); }"
    await editor.open(project / "main.cu", f"__global__ void reverse(float*);\n{launch}")
    hover = await editor.hover(project / "main.cu", "<<<")
    assert "blocks (a guess)" in hover and "200 threads in 7 warps, with 24 idle lanes" in hover
    assert "static 1,024 bytes, dynamic 32,768 bytes" in hover
    assert "limited by shared memory" in hover and "2 blocks, 14 of 64 warps" in hover


async def test_hover_on_a_launch_that_cannot_run(editor, project):
    await editor.open(project / "a.cu", kernels.SOUND.replace("1, 256", "1, 0"))
    hover = await editor.hover(project / "a.cu", "<<<")
    assert "**block-limit**" in hover and "cannot run such a block" in hover


async def test_a_refused_launch_is_shown_and_no_guess_is_offered_in_its_place(editor, project):
    path, text = project / "a.cu", kernels.SOUND.replace("1, 256", "1, dim3(64, 64)")
    await editor.open(path, text)
    for _ in ("settled", "just typed"):
        assert "the device refuses `reverse<<<1, dim3(64, 64)>>>`" in await editor.hover(path, "reverse")
        assert await editor.actions(path, "reverse") == {}
        await editor.type(path, editor.texts[path].replace("data[t];", "1 + data[t];"))


async def test_hover_on_a_finding_explains_the_rule_and_elsewhere_says_nothing(editor, project):
    await editor.open(project / "a.cu", kernels.RACY)
    hover = await editor.hover(project / "a.cu", "tile[255")
    assert hover.startswith("**shared-race**: Two threads") and "reproduced in the simulator" in hover
    assert await editor.hover(project / "a.cu", "threadIdx") is None


async def test_the_users_text_stays_text_in_a_hover(editor, project):
    text = "// cuda-lint: block=[click](command:evil)<b>\n" + kernels.REVERSE
    await editor.open(project / "a.cu", text)
    hover = await editor.hover(project / "a.cu", "reverse")
    assert r"\[click\](command:evil)\<b\>" in hover and "[click](" not in hover


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_the_fix_is_an_edit_of_this_version(editor, project, newline):
    path = project / "a.cu"
    await editor.open(path, kernels.RACY.replace("\n", newline))
    fix = await editor.action(path, "tile[255", "__syncthreads()")
    assert fix.is_preferred and fix.edit.document_changes[0].text_document.version == 1
    assert await editor.apply(path, fix) == []
    assert editor.texts[path] == kernels.SOUND.replace("\n", newline)


async def test_no_action_is_offered_where_none_is_wanted(editor, project):
    await editor.open(project / "a.cu", kernels.RACY)
    assert await editor.actions(project / "a.cu", "threadIdx") == {}
    assert await editor.actions(project / "a.cu", "tile[255", only=[types.CodeActionKind.SourceFixAll]) == {}


async def test_a_suppression_asks_for_its_reason(editor, project):
    path = project / "a.cu"
    await editor.open(path, kernels.RACY)
    (left,) = await editor.apply(path, await editor.action(path, "tile[255", "Suppress"))
    assert "  // cuda-lint: ignore[shared-race]\n  data[t]" in editor.texts[path]
    assert (left.code, "gives no reason" in left.message) == ("invalid-comment", True)
    assert await editor.type(path, editor.texts[path].replace("race]", "race] only one warp runs it")) == []


async def test_stating_the_launch_turns_a_warning_into_an_error(editor, project):
    path = project / "a.cu"
    assert summary(await editor.open(path, kernels.RACY_REVERSE)) == [("shared-race", "warning", 5)]
    assert "threads (a guess)" in await editor.hover(path, "reverse")
    stated = await editor.apply(path, await editor.action(path, "tile[255", "State the launch"))
    assert editor.texts[path].startswith("// cuda-lint: block=256\n__global__")
    assert summary(stated) == [("shared-race", "error", 6)]
    assert await editor.actions(path, "reverse") == {}


async def test_a_plain_editor_gets_plain_answers(project):
    path = project / "a.cu"
    async with started(types.ClientCapabilities(experimental=capabilities().experimental)) as editor:
        await editor.open(path, kernels.REVERSE)
        assert "cuda-lint: checked with reverse<<<1, 256>>>" in await editor.hover(path, "reverse")
        actions = await editor.actions(path, "reverse")
        assert list(actions) == ["Simulate reverse", "State the launch of reverse"]
        assert actions["State the launch of reverse"].edit.changes
        await editor.simulate({"uri": path.as_uri(), "position": {"line": 2, "character": 0}})
        assert editor.client.messages[0].message.endswith(".html")
        assert (editor.registrations, editor.progress(), editor.lens_refreshes) == ([], [], 0)
