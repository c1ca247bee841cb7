"""One window serves all of these. Each test starts from the saved file, with its race."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.cuda_lint.simulate.test_launches import TRANSPOSE
from tests.editor.workbench import CHECKOUT, workbench
from tests.server import kernels
from tests.server.test_projects import DIVERGENT_HELPER

SOUND = re.compile("cuda-lint: (checked|proved)")


@pytest.fixture(scope="module")
def window(tools, program, tmp_path_factory):
    file = shutil.copy(Path(__file__).with_name("sum.cu"), tmp_path_factory.mktemp("kernels", numbered=False))
    with workbench(tools, tmp_path_factory.mktemp("home"), Path(file), folders_on_path=[program.parent]) as bench:
        yield bench


@pytest.fixture
def vscode(window, tmp_path):
    expect(window.status).to_contain_text("cuda-lint 1/1")
    expect(window.lenses).to_contain_text("1 error, checked")
    yield window
    window.page.screenshot(path=tmp_path / "end.png")
    window.page.keyboard.press("Escape")
    window.run("View: Focus First Editor Group")
    window.run("View: Close Editors in Other Groups")
    if not window.page.locator(".tab.active").filter(has_text="sum.cu").count():
        window.run("View: Revert and Close Editor")
    window.run("File: Revert File")
    assert "Traceback" not in window.log()


def simulate(vscode):
    vscode.lenses.get_by_text("Simulate").click()


def mend(vscode):
    vscode.quick_fix(7, 32, "__syncthreads()")
    expect(vscode.lenses).to_contain_text(SOUND)


def test_a_race_has_a_squiggle_and_a_row_with_the_other_access(vscode):
    expect(vscode.squiggles).to_have_count(1)
    vscode.show_problems()
    expect(vscode.problems.filter(has_text="shared-race")).to_contain_text(re.compile(r"reads partial.*Ln 7, Col 30"))
    expect(vscode.problems.filter(has_text="Ln 7, Col 16")).to_contain_text("writes")
    vscode.run("View: Toggle Panel Visibility")


def test_hovers(vscode):
    vscode.show_hover(7, 32, "Two threads touch the same shared bytes")
    expect(vscode.hover).to_contain_text("reproduced in the simulator with sum<<<4, 256>>>")
    vscode.page.keyboard.press("Escape")
    vscode.show_hover(13, 4, "256 threads in 8 warps")
    expect(vscode.hover).to_contain_text("Occupancy on sm_80")


def test_the_quick_fix_adds_the_barrier(vscode):
    mend(vscode)
    expect(vscode.squiggles).to_have_count(0)
    assert vscode.code.inner_text().count("__syncthreads();") == 2


def test_typing_the_barrier_clears_the_squiggle(vscode):
    vscode.go_to(7, 45)
    vscode.page.keyboard.type("\n__syncthreads();", delay=30)
    expect(vscode.squiggles).to_have_count(0)


def test_suppressing_leaves_the_cursor_where_the_reason_goes(vscode):
    vscode.quick_fix(7, 32, "Suppress")
    expect(vscode.code).to_contain_text("ignore[shared-race]")
    vscode.page.keyboard.type("it is a demo", delay=30)
    expect(vscode.code).to_contain_text("    // cuda-lint: ignore[shared-race] it is a demo")
    expect(vscode.page.locator('[id="status.problems"]')).to_have_attribute("aria-label", "No Problems")


def test_simulate_shows_the_report_and_a_click_there_goes_to_the_source(vscode, tmp_path):
    vscode.go_to(1, 1)
    simulate(vscode)
    expect(vscode.report.locator("section.fault").first).to_contain_text("shared-race")
    vscode.report.locator('tr[data-line="7"]').first.click()
    expect(vscode.cursor).to_contain_text("Ln 7, Col 1")

    body = vscode.report.locator("body")
    expect(body).to_have_css("font-size", "15px")
    smuggle = """body => {
        body.append(Object.assign(document.createElement("script"), {textContent: "window.hasRun = true"}));
        body.append(Object.assign(document.createElement("style"), {textContent: "body { display: none }"}));
        return [Boolean(window.hasRun), getComputedStyle(body).display];
    }"""
    assert body.evaluate(smuggle) == [False, "block"]

    vscode.run("View: Toggle Primary Side Bar Visibility")
    vscode.show_hover(13, 4, "Occupancy")
    expect(vscode.toasts).to_have_count(0)
    shown = vscode.page.locator("body").inner_text() + body.inner_text()
    assert str(tmp_path.parent) not in shown and "127.0.0.1" not in shown
    vscode.page.screenshot(path=os.environ.get("EDITOR_SCREENSHOT") or tmp_path / "vscode.png")


def test_a_finding_can_be_simulated_from_its_actions(vscode):
    vscode.quick_fix(7, 32, "Simulate this")
    expect(vscode.report.locator("section.fault").first).to_contain_text("shared-race")


def test_the_replay_names_the_squiggles_threads_and_element(vscode):
    vscode.show_hover(7, 32, "with no barrier between")
    said = re.search(r"thread \d+ reads \S+ while thread \d+ writes", vscode.hover.inner_text())[0]
    vscode.page.keyboard.press("Escape")
    simulate(vscode)
    expect(vscode.report.locator(".message")).to_contain_text(said, ignore_case=True)


def test_after_an_edit_the_report_is_marked_and_its_lines_follow(vscode):
    simulate(vscode)
    banner = vscode.report.locator(".stale")
    expect(vscode.report.locator("section.fault")).to_be_visible()
    expect(banner).to_be_hidden()
    vscode.run("View: Focus First Editor Group")
    for line, text in (9, "// below\n"), (2, "// one\n// two\n"):
        vscode.go_to(line, 3)
        vscode.page.keyboard.type(text)
    expect(banner).to_contain_text("The source has changed")
    expect(banner).to_be_visible()
    expect(vscode.page.locator(".tab").filter(has_text="Simulation of sum")).to_contain_text("out of date")
    vscode.report.locator('tr[data-line="7"]').first.click()
    expect(vscode.cursor).to_contain_text("Ln 9, Col 1")
    vscode.run("File: Revert File")
    expect(banner).to_be_hidden()


def test_the_report_fits_a_narrow_pane(vscode, tmp_path):
    simulate(vscode)
    expect(vscode.report.locator("section.fault")).to_be_visible()
    measure = """body => ({
        scrolling: [document.documentElement, ...body.querySelectorAll("div, figure, section")]
            .filter(each => each.scrollWidth > each.clientWidth + 1).length,
        tallestLabel: Math.max(...[...body.querySelectorAll(".chip")].map(each => each.offsetHeight)),
        smallestText: Math.min(...[...body.querySelectorAll("svg text")]
            .map(each => each.getBoundingClientRect().height).filter(Boolean)),
    })"""
    frame = vscode.page.locator("iframe.webview")
    for width in (480, 350):
        frame.evaluate("(frame, width) => frame.style.width = `${width}px`", width)
        expect(vscode.report.locator("html")).to_have_js_property("clientWidth", width)
        found = vscode.report.locator("body").evaluate(measure)
        frame.screenshot(path=tmp_path / f"{width}.png")
        assert found["scrolling"] == 0 and found["tallestLabel"] < 45 and found["smallestText"] >= 11, (width, found)


def test_a_refused_launch_is_shown_as_it_is(vscode):
    vscode.open("large_block.cu", (CHECKOUT / "examples" / "large_block.cu").read_text())
    vscode.show_hover(4, 19, "the device refuses invert<<<dim3(8, 8), dim3(64, 64)>>>")
    vscode.page.keyboard.press("Escape")
    simulate(vscode)
    vscode.prompt.press("Enter")
    expect(vscode.report.locator("header")).to_contain_text("Not run, as the block has 4096 threads")
    expect(vscode.report.locator("section.fault")).to_have_count(1)


def test_guessed_sizes_follow_the_launch_in_the_box_and_it_takes_arguments(vscode):
    vscode.open("transpose.cu", TRANSPOSE)
    expect(vscode.lenses).to_contain_text(SOUND)
    simulate(vscode)
    vscode.prompt.fill("grid=(16,16) block=(32,32) height=600")
    vscode.page.keyboard.press("Enter")
    expect(vscode.report.locator("h2")).to_have_text("No faults in this run")
    expect(vscode.report.locator("table.facts")).to_contain_text(re.compile("width512guessed.*height600given"))


def test_a_new_document_is_checked_before_it_is_saved(vscode):
    vscode.run("File: New Untitled Text File")
    expect(vscode.page.locator(".tab.active")).to_contain_text("Untitled")
    vscode.page.keyboard.insert_text(kernels.RACY)
    vscode.run("Change Language Mode")
    vscode.prompt.fill("cuda-cpp")
    expect(vscode.page.locator(".quick-input-list .monaco-list-row.focused")).to_contain_text("CUDA")
    vscode.page.keyboard.press("Enter")
    expect(vscode.lenses).to_contain_text("1 error, checked")
    expect(vscode.squiggles).to_have_count(1)
    expect(vscode.status).to_contain_text("cuda-lint 1/1")
    simulate(vscode)
    vscode.report.locator('tr[data-line="4"]').first.click()
    expect(vscode.cursor).to_contain_text("Ln 4, Col 1")


def test_a_missing_header_is_named_and_a_fault_in_one_is_marked_at_its_call(vscode):
    vscode.open("caller.cu", kernels.CALLER)
    vscode.show_hover(1, 12, "fill.cuh was not found")
    vscode.page.keyboard.press("Escape")
    (vscode.folder / "fill.cuh").write_text(DIVERGENT_HELPER)
    expect(vscode.squiggles).to_have_count(1)
    vscode.show_hover(4, 4, "in fill.cuh:3")


def test_mistakes_in_the_settings_stay_in_the_problems_until_mended(vscode):
    settings = vscode.folder / "cuda-lint.toml"
    vscode.show_problems()
    for text, row in [
        ("ignroe = []", "did you mean 'ignore'"),
        ("launches.summ.block = 256", "no kernel named 'summ'"),
    ]:
        settings.write_text(text)
        expect(vscode.problems.filter(has_text=row)).to_be_visible()
    settings.unlink()
    expect(vscode.problems.filter(has_text="cuda-lint.toml")).to_have_count(0)
    vscode.run("Notifications: Clear All Notifications")
    vscode.run("View: Toggle Panel Visibility")


def test_a_sound_kernel_asks_for_a_launch(vscode):
    mend(vscode)
    vscode.run("cuda-lint: Simulate This Kernel")
    expect(vscode.prompt).to_have_attribute("placeholder", re.compile("grid="))
    vscode.prompt.fill("grid=2")
    vscode.page.keyboard.press("Enter")
    expect(vscode.report.locator("section.fault")).to_contain_text("2 blocks of 256 threads ran to the end")


def test_a_wrong_launch_stays_in_the_box_with_its_mistake_and_a_long_run_can_be_cancelled(vscode):
    mend(vscode)
    simulate(vscode)
    vscode.prompt.fill("[here](command:evil)")
    vscode.page.keyboard.press("Enter")
    expect(vscode.prompt_message).to_contain_text(re.compile(r"Cannot simulate.*\(command:evil\)"))
    expect(vscode.prompt_message.locator("a")).to_have_count(0)
    expect(vscode.prompt).to_have_value("[here](command:evil)")

    vscode.prompt.fill("grid=2000000000")
    vscode.page.keyboard.press("Enter")
    progress = vscode.toasts.filter(has_text="of 2,000,000,000 blocks")
    progress.get_by_role("button", name="Cancel").click()
    expect(progress).to_have_count(0)
    expect(vscode.page.locator("iframe.webview")).to_have_count(0)
    vscode.run("Notifications: Clear All Notifications")


def test_restart_and_the_log(vscode):
    vscode.run("cuda-lint: Restart Server")
    vscode.run("cuda-lint: Show Log")
    expect(vscode.page.locator(".part.panel .view-lines")).to_contain_text("Server process exited")
    expect(vscode.status).to_contain_text("cuda-lint 1/1")
    expect(vscode.squiggles).to_have_count(1)
    vscode.run("View: Toggle Panel Visibility")
