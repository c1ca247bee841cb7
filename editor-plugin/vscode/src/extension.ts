import * as vscode from "vscode";
import { whenCudaAppears } from "./documents";
import { python } from "./locate";
import { offerRun } from "./run";
import { Server } from "./server";
import { simulateAtCursor } from "./simulate";
import { Status } from "./status";

let running: Server | undefined;

export function activate({ subscriptions }: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("cuda-lint", { log: true });
  const status = new Status();
  const server = (running = new Server(log, status));

  async function followPython(): Promise<void> {
    const environments = (await python())?.environments;
    environments?.onDidChangeActiveEnvironmentPath(() => server.restart(), undefined, subscriptions);
  }

  subscriptions.push(
    log,
    status,
    offerRun(),
    vscode.commands.registerCommand("cuda-lint.restart", () => server.restart()),
    vscode.commands.registerCommand("cuda-lint.showLog", () => log.show(true)),
    vscode.commands.registerCommand("cuda-lint.simulateAtCursor", simulateAtCursor),
  );
  log.info("The server starts once a document or the workspace holds CUDA code.");
  void whenCudaAppears(subscriptions).then(() => {
    subscriptions.push(
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("cuda-lint") && server.restart()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => Promise.all([server.restart(), followPython()])),
    );
    void server.restart();
    void followPython();
  });
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
