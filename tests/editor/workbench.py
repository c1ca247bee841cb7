"""Runs VS Code as code-server on loopback, with the extension installed, and drives it in headless Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

CHECKOUT = Path(__file__).parents[2]
PACKAGE = CHECKOUT / "editor-plugin" / "vscode" / "cuda-lint.vsix"
PATIENCE_MS = 180_000  # two busy cores take most of a minute to show the first file
_SETTINGS = {
    "breadcrumbs.enabled": False,
    "chat.disableAIFeatures": True,
    "editor.autoClosingBrackets": "never",
    "editor.hover.above": False,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "editor.stickyScroll.enabled": False,
    "editor.suggestOnTriggerCharacters": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
_OFFLINE = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

expect.set_options(timeout=PATIENCE_MS)


class Workbench:
    def __init__(self, page, home, folder):
        self.folder = folder
        self.page = page
        self.home = home
        self.squiggles = page.locator(".monaco-editor .squiggly-error")
        self.problems = page.locator(".markers-panel .monaco-list-row")
        self.lenses = page.locator(".codelens-decoration")
        self.hover = page.locator(".monaco-hover:visible")
        self.toasts = page.locator(".notification-list-item")
        self.status = page.locator('[id="cuda-lint.cuda-lint.status"]')
        self.cursor = page.locator('[id="status.editor.selection"]')
        self.prompt = page.locator(".quick-input-widget:visible .quick-input-box input")
        self.prompt_message = page.locator(".quick-input-widget:visible .quick-input-message")
        self.report = page.frame_locator("iframe.webview").frame_locator("#active-frame")
        self.code = page.locator(".editor-group-container .monaco-editor .view-lines").first

    def run(self, title):
        """A command of the palette."""
        label = self.page.locator(".quick-input-widget:visible .label-name").get_by_text(title, exact=True).first
        self.retry(lambda: self._ask(f">{title}"), label)
        label.click()

    def open(self, name, text=None):
        """A file of the folder, which is written first if there is a text."""
        if text is not None:
            (self.folder / name).write_text(text)
        row = self.page.locator(".quick-input-widget:visible .label-name").get_by_text(name, exact=True).first
        self.retry(lambda: self._ask(str(self.folder / name)), row)
        row.click()
        expect(self.page.locator(".tab.active").first).to_contain_text(name)

    def show_problems(self):
        self.run("View: Focus Problems (Errors, Warnings, Infos)")

    def _ask(self, text):
        self.retry(lambda: self.page.keyboard.press("F1"), self.prompt)
        self.prompt.fill(text)

    def go_to(self, line, column):
        self._ask(f":{line}:{column}")
        expect(self.page.locator(".quick-input-list")).to_contain_text(f"line {line}")
        self.page.keyboard.press("Enter")
        expect(self.cursor).to_contain_text(f"Ln {line}, Col {column}")

    def retry(self, act, locator):
        """VS Code fills a list or a hover once, and closes it if something takes the focus just then."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while True:
            act()
            try:
                return expect(locator).to_be_visible(timeout=8_000)
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
                self.page.keyboard.press("Escape")

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(200)

    def show_hover(self, line, column, text):
        self.go_to(line, column)
        self.retry(lambda: self.run("Show or Focus Hover"), self.hover.filter(has_text=text))

    def quick_fix(self, line, column, title):
        self.go_to(line, column)
        row = self.page.locator(".action-widget .monaco-list-row").filter(has_text=title)
        self.retry(lambda: self.page.keyboard.press("Control+."), row)
        for _ in range(10):
            if "focused" in row.get_attribute("class"):
                break
            self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")

    def log(self):
        return "".join(each.read_text() for each in self.home.glob("data/logs/*/exthost*/cuda-lint.cuda-lint/*.log"))


@contextmanager
def workbench(tools, home, file, *, folders_on_path=(), is_trusted=True, extensions=()):
    """Opens the file, in its folder."""
    (home / "data" / "User").mkdir(parents=True)
    (home / "data" / "User" / "settings.json").write_text(json.dumps(_SETTINGS))
    for each in extensions:
        shutil.copytree(each, home / "extensions" / each.name)
    # code-server runs the first `node` that it finds, and no extension starts on an old one.
    path = os.pathsep.join(map(str, (tools, *folders_on_path, "/usr/bin", "/bin")))
    environment = os.environ | {"PATH": path, "EXTENSIONS_GALLERY": "{}"}
    environment["VSCODE_CLI"] = "1"  # or it takes PATH from a login shell
    environment |= dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(home))
    command = [tools / "code-server", "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    command += ["--disable-telemetry", "--disable-update-check"]
    subprocess.run([*command, "--install-extension", PACKAGE], env=environment, check=True, timeout=PATIENCE_MS / 1000)
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"]
    command += ["--disable-workspace-trust"] * is_trusted
    with _serving(command, environment, home / "code-server.log") as address, sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=chromium, args=_OFFLINE, timeout=PATIENCE_MS)
        page = browser.new_page(viewport={"width": 1400, "height": 800})
        page.set_default_timeout(PATIENCE_MS)
        payload = json.dumps([["openFile", f"vscode-remote://{address}{file}"]])
        page.goto(f"http://{address}/?{urlencode({'folder': file.parent, 'payload': payload})}")
        bench = Workbench(page, home, file.parent)
        expect(bench.code).to_contain_text(file.read_text().split()[0])
        try:
            yield bench
        finally:
            page.screenshot(path=home / "end.png")


@contextmanager
def _serving(command, environment, log):
    with log.open("w") as output:
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not (found := re.search(r"listening on http://(127\.0\.0\.1:\d+)", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield found[1]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
