/** Offers "Run" above `main`. It builds and runs the user's code, so it is only there in a trusted workspace. */

import * as path from "node:path";
import * as vscode from "vscode";
import { locate } from "./locate";
import { messageOf, withoutLinks } from "./messages";

const RUN = "cuda-lint.run";
const MAIN = /^[ \t]*(?:int|auto)\s+main\s*\(/gm;

export function offerRun(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.commands.registerCommand(RUN, (uri: vscode.Uri) =>
      run(uri).catch((error: unknown) => vscode.window.showErrorMessage(withoutLinks(messageOf(error)))),
    ),
    vscode.languages.registerCodeLensProvider(
      { scheme: "file", pattern: "**/*.cu" },
      { provideCodeLenses, onDidChangeCodeLenses: vscode.workspace.onDidGrantWorkspaceTrust },
    ),
  );
}

function provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
  const tooltip = "Build this file, and run it on the simulator under every check";
  const command = { title: "Run", tooltip, command: RUN, arguments: [document.uri] };
  return [...(vscode.workspace.isTrusted ? document.getText().matchAll(MAIN) : [])].map(
    ({ index }) => new vscode.CodeLens(document.lineAt(document.positionAt(index)).range, command),
  );
}

/** Saves the open files, and runs one as a task. No shell sees its name. */
async function run(uri: vscode.Uri): Promise<void> {
  if (!vscode.workspace.isTrusted || !(await vscode.workspace.saveAll())) {
    return;
  }
  if (uri.fsPath.includes("${")) {
    throw new Error(`VS Code would read a variable in ${uri.fsPath}. Run it in a terminal, with "cuda-lint run".`);
  }
  const name = path.basename(uri.fsPath);
  const execution = new vscode.ProcessExecution(await locate(), ["run", `./${name}`], { cwd: path.dirname(uri.fsPath) });
  const scope = vscode.workspace.getWorkspaceFolder(uri) ?? vscode.TaskScope.Workspace;
  const task = new vscode.Task({ type: "process" }, scope, `Run ${name}`, "cuda-lint", execution, []);
  task.presentationOptions = { focus: true, clear: true };
  await vscode.tasks.executeTask(task);
}
