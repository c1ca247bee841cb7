"""The page, as text and in a browser."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.cuda_lint.simulate.kernels import BARRIER, CLEAN, GRID_BARRIER, RACE

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
POLICY = """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-abc'">"""
SCREEN = {"width": 1280, "height": 800}
RUNS = {
    "race": (RACE, ""),
    "barrier": (BARRIER, ""),
    "deadlock": (GRID_BARRIER, "--arch gtx570 --grid 150 --block 64"),
    "clean": (CLEAN, ""),
}


@pytest.fixture
def report(simulate):
    def report(source, flags=""):
        simulate(source, f"--report k.html {flags}")
        return Path("k.html").read_text(encoding="utf-8")

    return report


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("no Chromium is on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def show(browser):
    """Opens a page under an editor's content policy, which must have nothing to refuse."""
    page, complaints = browser.new_page(viewport=SCREEN), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: complaints.append(request.url))

    def show(html):
        page.set_content(html.replace("<head>", f"<head>{POLICY}").replace("<style>", '<style nonce="abc">'))
        return page

    yield show
    page.close()
    assert complaints == []


def on_first_screen(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"] <= SCREEN["height"]


def tips(locator):
    return locator.locator("title").all_text_contents()


def test_a_race_is_on_the_first_screen(report, show):
    page = show(report(*RUNS["race"]))
    first = page.locator(".pair")
    assert page.locator("h2").inner_text() == "Two threads race on shared memory"
    assert [first.locator(f"mark.{tone}").inner_text() for tone in ("first", "second")] == [
        "partial[t + s]",
        "partial[t]",
    ]
    assert [tips(first.locator(f"rect.{tone}")) for tone in ("first", "second")] == [["thread 0"], ["thread 32"]]
    assert page.locator(".notes b").count() == 2
    assert on_first_screen(page.locator(".notes"))


def test_the_map_shows_who_wrote_and_read_the_word(report, show):
    assert tips(show(report(*RUNS["race"])).locator("rect.word.strong")) == [
        "partial[32]: written by warp 1, first by thread 32 on line 7",
        "partial[32]: read by warps 0-1, first by thread 0 on line 7",
    ]


def test_the_grid_shows_who_reached_the_barrier(report, show):
    grid = show(report(*RUNS["barrier"])).locator(".pair svg")
    assert tips(grid.locator("rect.first")) == ["thread 0 to thread 31", "thread 32 to thread 39"]
    assert tips(grid.locator("rect.second")) == ["thread 40 to thread 63"]


def test_a_deadlock_shows_the_blocks_that_got_no_sm(report, show):
    page = show(report(*RUNS["deadlock"]))
    assert on_first_screen(page.get_by_text("30 blocks never started"))
    assert page.locator(".chip").all_inner_texts() == ["thread 0 spins on arrived[0] here", "threads 32-63 wait here"]


def test_a_clean_run_has_counts_for_each_line_and_an_order(report, show, folder):
    source = """__global__ void k(float* out) { __shared__ float cells[64];
      if (threadIdx.x < 24)
        cells[2 * threadIdx.x] = out[8 * threadIdx.x];
    }"""
    page = show(report(source, "--grid 1 --block 32"))
    row = page.locator('tr[data-line="3"]')
    assert page.locator("h2").inner_text() == "No faults in this run"
    assert row.locator(".count").all_inner_texts() == ["24", "1", "24"]
    assert Path(row.get_attribute("data-path")).samefile(folder / "k.cu")
    assert page.get_by_text("an order, not time").count() == 2


def test_it_follows_the_system_and_the_editors_theme(report, show):
    page = show(report(*RUNS["clean"]))

    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.findall(r"\d+", colour)[0]) < 128

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.evaluate("document.body.className = 'vscode-light'")
    assert not is_dark()


@pytest.mark.parametrize("name", RUNS)
def test_it_fits_a_narrow_panel(name, report, show):
    page = show(report(*RUNS[name]))
    page.set_viewport_size({"width": 420, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 420


def test_source_and_printed_text_are_only_text(report, show):
    markup = "</td></style><script>alert(1)</script><img src=x onerror=alert(1)>&amp;"
    source = RACE.replace("  __syncthreads();", f'  __syncthreads(); if (!i) printf("{markup}");  // \u202e')
    page = show(report(source))
    assert page.locator("script, img").count() == 0
    assert page.locator("pre").inner_text() == markup
    assert page.locator('tr[data-line="5"]').first.inner_text().endswith(f'{markup}");  // \\u202e')


@pytest.mark.parametrize("name", RUNS)
def test_it_has_no_script_no_inline_style_and_no_outside_file(name, report):
    html = report(*RUNS[name])
    assert html.count("<style>") == 1
    assert not re.search(r'<script|<link|<[^>]* (style|src|on\w+)=|href="[^#]|url\(|@import', html)


def test_it_stays_small_for_a_large_launch_with_many_faults(report):
    arrays = [f"cells{number}" for number in range(8)]
    races = "".join(f"if (!blockIdx.x) {each}[t * 7 % 1024] = 1, {each}[t * 13 % 1024] += t;\n" for each in arrays)
    source = f"""__global__ void k() {{
      __shared__ int {", ".join(f"{each}[1024]" for each in arrays)}; int t = threadIdx.x;
      {races}
      for (int i = 0; i < 100 * !blockIdx.x; ++i) __syncthreads();
    }}"""
    html = report(source, "--grid 5000 --block 1024")
    assert "4 more faults" in html
    assert len(html) < 600_000
