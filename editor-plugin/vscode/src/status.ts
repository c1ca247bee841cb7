/** The status bar item: whether the server runs, and how much of the active file it has checked. */

import * as vscode from "vscode";
import { isServed } from "./documents";
import type { FileStatus } from "./protocol";

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  private readonly files = new Map<string, FileStatus>();
  private readonly subscriptions = [
    this.item,
    vscode.window.onDidChangeActiveTextEditor(() => this.render()),
    vscode.workspace.onDidCloseTextDocument((document) => this.files.delete(document.uri.toString())),
  ];
  private problem: string | undefined;

  constructor() {
    this.item.name = "cuda-lint";
    this.item.command = "cuda-lint.showLog";
  }

  /** Forgets what the last server said. */
  reset(problem?: string): void {
    this.problem = problem;
    this.files.clear();
    this.render();
  }

  update(file: FileStatus): void {
    this.files.set(file.uri, file);
    this.render();
  }

  dispose(): void {
    this.subscriptions.forEach((each) => each.dispose());
  }

  private render(): void {
    const document = vscode.window.activeTextEditor?.document;
    const file = document && this.files.get(document.uri.toString());
    if (this.problem) {
      this.item.text = "$(error) cuda-lint";
      this.item.tooltip = this.problem;
    } else if (file?.kernels) {
      const icon = !file.settled ? "sync" : file.checked < file.kernels ? "info" : "check";
      this.item.text = `$(${icon}) cuda-lint ${file.checked}/${file.kernels}`;
      this.item.tooltip = `Kernels fully checked in this file: ${file.checked} of ${file.kernels}`;
    } else {
      this.item.text = file ? "cuda-lint" : "$(sync) cuda-lint";
      this.item.tooltip = file ? "This file defines no kernel" : "Checking";
    }
    if (document && isServed(document) && (document.languageId === "cuda-cpp" || file?.kernels)) {
      this.item.show();
    } else {
      this.item.hide();
    }
  }
}
