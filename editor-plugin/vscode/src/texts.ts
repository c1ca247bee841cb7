/** Remembers the texts that a simulation ran on, to tell when they have changed and where their lines have gone. */

import { diffArrays } from "diff";
import * as vscode from "vscode";
import { isServed } from "./documents";

const DIFF_TIMEOUT_MS = 500;

/** Make it as the run starts, since the user may go on typing. */
export class SourceTexts {
  private readonly texts = new Map<string, string>();

  constructor() {
    vscode.workspace.textDocuments.filter(isServed).forEach((document) => this.remember(document));
  }

  /** Call it for a document that is opened later, which the run has read from the disk. */
  remember(document: vscode.TextDocument): void {
    if (!this.texts.has(document.uri.toString())) {
      this.texts.set(document.uri.toString(), document.getText());
    }
  }

  hasChanged(document: vscode.TextDocument): boolean {
    const old = this.texts.get(document.uri.toString());
    return old !== undefined && old !== document.getText();
  }

  /** Where a line of the remembered text is now, counting from 0. For a deleted one, where it was. */
  lineNow(document: vscode.TextDocument, line: number): number {
    const lines = (text: string) => text.split(/\r?\n/).map((each) => each.trim());
    const old = this.texts.get(document.uri.toString()) ?? document.getText();
    let before = 0;
    let after = 0;
    for (const run of diffArrays(lines(old), lines(document.getText()), { timeout: DIFF_TIMEOUT_MS }) ?? []) {
      if (!run.added && line < before + run.count) {
        return run.removed ? after : after + line - before;
      }
      before += run.added ? 0 : run.count;
      after += run.removed ? 0 : run.count;
    }
    return line;
  }
}
