/** Runs a simulation on the server, with progress and a way to cancel it. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { ExecuteCommandRequest, WorkDoneProgress, type LanguageClient } from "vscode-languageclient/node";
import { messageOf, withoutLinks } from "./messages";
import { SIMULATE, type SimulateArgument, type SimulateResult } from "./protocol";
import { showReport } from "./report";
import { SourceTexts } from "./texts";

/** What the user last typed for each kernel, by its document and line. */
const lastLaunches = new Map<string, string>();

/** Replays a finding at once. For any other kernel it asks for a launch, and asks again if that is wrong. */
export async function simulate(client: LanguageClient, argument: SimulateArgument): Promise<void> {
  if (argument.rule) {
    const problem = await run(client, argument);
    if (problem) {
      void vscode.window.showErrorMessage(problem);
    }
    return;
  }
  const kernel = `${argument.uri}:${argument.position.line}`;
  let problem: string | undefined;
  do {
    const launch = await askForLaunch((problem ? undefined : argument.launch) ?? lastLaunches.get(kernel), problem);
    if (launch === undefined) {
      return;
    }
    lastLaunches.set(kernel, launch);
    problem = await run(client, { ...argument, launch });
  } while (problem);
}

/** Shows the input box. `problem` is what was wrong with `value`, and stays until the user edits that. */
function askForLaunch(value: string | undefined, problem: string | undefined): Promise<string | undefined> {
  const box = vscode.window.createInputBox();
  box.title = "Simulate";
  box.prompt = "Give sizes and arguments. What you leave out comes from the project, or is guessed.";
  box.placeholder = "grid=4 block=(16,16) shared-bytes=2048 n=1000";
  box.ignoreFocusOut = true;
  box.value = value ?? "";
  box.validationMessage = problem;
  box.valueSelection = problem ? [box.value.length, box.value.length] : undefined;
  box.onDidChangeValue((text) => (box.validationMessage = text === value ? problem : undefined));
  box.show();
  return new Promise<string | undefined>((resolve) => {
    box.onDidAccept(() => resolve(box.value));
    box.onDidHide(() => resolve(undefined));
  }).finally(() => box.dispose());
}

/** Runs a simulation and shows its report. Gives the server's message if it refuses. */
function run(client: LanguageClient, argument: SimulateArgument): Thenable<string | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Simulating", cancellable: true };
  return vscode.window.withProgress(options, async (progress, cancellation) => {
    const workDoneToken = randomUUID();
    let shown = 0;
    const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (step) => {
      if (step.kind === "report") {
        const increment = Math.max((step.percentage ?? 0) - shown, 0);
        progress.report({ message: step.message, increment: increment || undefined });
        shown += increment;
      }
    });
    try {
      const texts = new SourceTexts();
      const params = { command: SIMULATE, arguments: [{ ...argument, open: false }], workDoneToken };
      showReport((await client.sendRequest(ExecuteCommandRequest.type, params, cancellation)) as SimulateResult, texts);
      return undefined;
    } catch (error) {
      return cancellation.isCancellationRequested ? undefined : withoutLinks(messageOf(error));
    } finally {
      listener.dispose();
    }
  });
}

/** Does what the lens of the nearest kernel above the cursor does. */
export async function simulateAtCursor(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    return;
  }
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>(
    "vscode.executeCodeLensProvider",
    editor.document.uri,
  );
  const command = lenses.findLast(
    (lens) => lens.command?.command === SIMULATE && lens.range.start.line <= editor.selection.active.line,
  )?.command;
  if (command) {
    await vscode.commands.executeCommand(SIMULATE, ...(command.arguments ?? []));
  } else {
    void vscode.window.showInformationMessage("Put the cursor in a kernel that cuda-lint has checked.");
  }
}
