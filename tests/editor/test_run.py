"""The lens that runs a program."""

from playwright.sync_api import expect

from tests.editor.workbench import workbench

PROGRAM = """\
__global__ void answer(int* value) { *value = 42; }

int main() {
  int* value;
  cudaMallocManaged(&value, sizeof(int));
  answer<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  fprintf(fopen("answer.txt", "w"), "%d", *value);
}
"""


def test_run_is_offered_above_main_once_the_workspace_is_trusted(tools, program, tmp_path):
    file, answer = tmp_path / "project" / "my $program.cu", tmp_path / "project" / "answer.txt"
    file.parent.mkdir()
    file.write_text(PROGRAM)
    with workbench(tools, tmp_path / "home", file, folders_on_path=[program.parent], is_trusted=False) as vscode:
        run = vscode.lenses.get_by_text("Run", exact=True)
        expect(vscode.lenses.filter(has_text="Simulate")).to_be_visible()
        assert run.count() == 0

        vscode.page.locator('[id="status.workspaceTrust"]').click()
        vscode.page.locator(".workspace-trust-editor").get_by_role("button", name="Trust", exact=True).click()
        vscode.page.keyboard.press("Escape")
        vscode.open(file.name)
        vscode.retry(run.click, vscode.page.locator(".terminal.xterm"))  # a click is lost while lenses are redrawn
        vscode.until(lambda: answer.exists() and answer.read_text() == "42")
