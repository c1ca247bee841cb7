import json
import shlex
import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.editor.workbench import workbench

# As much of the Python extension's API as ours uses. The real one comes only from the marketplace.
PYTHON_EXTENSION = """
exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: () => ({ id: "selected", path: INTERPRETER }),
    resolveEnvironment: async ({ path }) => ({ executable: { uri: require("vscode").Uri.file(path) } }),
    onDidChangeActiveEnvironmentPath: () => ({ dispose() {} }),
  },
});
"""


def python_extension(folder, interpreter):
    folder.mkdir()
    manifest = {"publisher": "ms-python", "name": "python", "version": "1.0.0", "engines": {"vscode": "^1.91.0"}}
    manifest |= {
        "main": "main.js",
        "activationEvents": [],
        "capabilities": {"untrustedWorkspaces": {"supported": True}},
    }
    (folder / "package.json").write_text(json.dumps(manifest))
    (folder / "main.js").write_text(PYTHON_EXTENSION.replace("INTERPRETER", json.dumps(str(interpreter))))
    return folder


def wrapper(path, program):
    """Gives the file that shows that it ran."""
    mark = path.with_suffix(".ran")
    path.parent.mkdir(parents=True)
    path.write_text(f'#!/bin/sh\ntouch {shlex.quote(str(mark))}\nexec {shlex.quote(str(program))} "$@"\n')
    path.chmod(0o755)
    return mark


def test_a_workspace_chooses_the_program_only_once_it_is_trusted(tools, program, tmp_path):
    project, settings = tmp_path / "project", tmp_path / "project" / ".vscode" / "settings.json"
    named = wrapper(project / "tools" / "cuda-lint", program)
    selected = wrapper(project / ".venv" / "bin" / "cuda-lint", program)
    settings.parent.mkdir()
    settings.write_text(json.dumps({"cuda-lint.path": str(named.with_suffix(""))}))
    file = Path(shutil.copy(Path(__file__).with_name("sum.cu"), project))
    python = python_extension(tmp_path / "ms-python.python-1.0.0", selected.with_name("python"))

    options = {"folders_on_path": ["tools"], "is_trusted": False, "extensions": [python]}
    with workbench(tools, tmp_path / "home", file, **options) as vscode:
        expect(vscode.toasts.filter(has_text="cuda-lint was not found")).to_contain_text("pip install .")
        expect(vscode.status.locator(".codicon-error")).to_be_visible()
        assert (named.exists(), selected.exists()) == (False, False)

        vscode.page.locator('[id="status.workspaceTrust"]').click()
        vscode.page.locator(".workspace-trust-editor").get_by_role("button", name="Trust", exact=True).click()
        expect(vscode.page.locator('[id="status.problems"]')).to_have_attribute("aria-label", "Errors: 1")
        assert (named.exists(), selected.exists()) == (True, False)

        named.with_suffix("").chmod(0o644)
        for path, cause in (project / "nowhere", "does not exist"), ("tools/cuda-lint", "is not executable"):
            settings.write_text(json.dumps({"cuda-lint.path": str(path)}))
            expect(vscode.toasts.filter(has_text=f"{project / path}, which {cause}")).to_contain_text(
                "Give the full path"
            )

        settings.write_text("{}")
        vscode.until(selected.exists)


def test_it_sleeps_until_there_is_cuda_and_then_says_once_what_is_wrong_with_the_program(tools, tmp_path):
    project, home, impostor = tmp_path / "project", tmp_path / "home", tmp_path / "bin" / "cuda-lint"
    for each in project, impostor.parent:
        each.mkdir()
    (project / "plain.cpp").write_text("int main() {}\n")
    impostor.write_text('#!/bin/sh\necho "$1" >> "$0.calls"\necho "other 1.0"\n')
    impostor.chmod(0o755)
    calls = impostor.with_suffix(".calls")

    with workbench(tools, home, project / "plain.cpp", folders_on_path=[impostor.parent]) as vscode:
        vscode.until(lambda: "The server starts once" in vscode.log())
        assert not calls.exists()
        vscode.go_to(1, 1)
        vscode.page.keyboard.insert_text("__global__ void k() {}")
        toast = vscode.toasts.filter(has_text=f'{impostor} is not cuda-lint: --version gives "other 1.0"')
        toast.get_by_role("button", name="Open Settings").click()
        expect(vscode.page.locator('.settings-editor [data-key="cuda-lint.path"] input')).to_be_visible()
        vscode.page.keyboard.press("Escape")

        impostor.write_text(impostor.read_text().replace("other 1.0", "cuda-lint 0.1"))
        vscode.run("cuda-lint: Restart Server")
        expect(vscode.toasts.filter(has_text="could not start").get_by_role("button", name="Show Log")).to_be_visible()
        expect(vscode.toasts).to_have_count(1)
        assert calls.read_text().split() == ["--version", "--version", "server"]
