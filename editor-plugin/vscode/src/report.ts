/** Shows the simulator's report beside the source, and marks it as out of date when the source changes. */

import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import type { SimulateResult } from "./protocol";
import type { SourceTexts } from "./texts";

/** Added to the page, which has no script of its own. It starts again each time that the panel comes into view. */
const SCRIPT = `
  const host = acquireVsCodeApi();
  document.addEventListener("click", (event) => {
    const place = event.target.closest("[data-path][data-line]")?.dataset;
    if (place && getSelection().isCollapsed) {
      host.postMessage({ path: place.path, line: Number(place.line) });
    }
  });
  addEventListener("message", ({ data }) => (document.querySelector(".stale").hidden = !data.isStale));
  addEventListener("DOMContentLoaded", () => host.postMessage({}));`;
const STALE = `<p class="stale" role="status" hidden>The source has changed since this run. Simulate it again.</p>`;

let panel: ReportPanel | undefined;

export function showReport(result: SimulateResult, texts: SourceTexts): void {
  (panel ??= new ReportPanel()).show(result, texts);
}

class ReportPanel {
  private readonly view = vscode.window.createWebviewPanel("cuda-lint.report", "Simulation", vscode.ViewColumn.Beside, {
    enableScripts: true,
    enableForms: false,
    enableFindWidget: true,
    localResourceRoots: [],
  });
  private kernel = "";
  private sources = new Map<string, vscode.Uri>();
  private texts: SourceTexts | undefined;
  private readonly changed = new Set<string>();

  constructor() {
    const listeners = vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument((document) => this.follow(document)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.follow(document)),
    );
    this.view.onDidDispose(() => {
      listeners.dispose();
      panel = undefined;
    });
    this.view.webview.onDidReceiveMessage(({ path, line }: { path: unknown; line: unknown }) => {
      if (typeof path === "string" && typeof line === "number" && line >= 1) {
        void this.jump(this.sources.get(path) ?? vscode.Uri.file(path), line - 1);
      } else {
        this.showFreshness();
      }
    });
  }

  show({ kernel, html, sources }: SimulateResult, texts: SourceTexts): void {
    this.kernel = kernel;
    this.sources = new Map(Object.entries(sources ?? {}).map(([path, uri]) => [path, vscode.Uri.parse(uri)]));
    this.texts = texts;
    this.changed.clear();
    this.view.webview.html = secured(html).replace("<body>", `<body>${STALE}`);
    vscode.workspace.textDocuments.forEach((document) => this.follow(document));
    this.showFreshness();
    this.view.reveal();
  }

  private follow(document: vscode.TextDocument): void {
    const uri = document.uri.toString();
    if (this.texts && [...this.sources.values()].some((each) => each.toString() === uri)) {
      this.texts.remember(document);
      this.changed[this.texts.hasChanged(document) ? "add" : "delete"](uri);
      this.showFreshness();
    }
  }

  private showFreshness(): void {
    const isStale = this.changed.size > 0;
    this.view.title = `Simulation of ${this.kernel}${isStale ? " (out of date)" : ""}`;
    void this.view.webview.postMessage({ isStale });
  }

  private async jump(uri: vscode.Uri, oldLine: number): Promise<void> {
    const document = await vscode.workspace.openTextDocument(uri);
    const line = this.texts?.lineNow(document, oldLine) ?? oldLine;
    const shown = vscode.window.visibleTextEditors.find((each) => each.document === document);
    const other = this.view.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
    const selection = new vscode.Range(line, 0, line, 0);
    await vscode.window.showTextDocument(document, { viewColumn: shown?.viewColumn ?? other, selection });
  }
}

/** Adds our script, and a policy under which the page loads nothing and only its first style sheet applies. */
function secured(html: string): string {
  const nonce = randomBytes(16).toString("hex");
  const policy = `default-src 'none'; base-uri 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
  const script = `<script nonce="${nonce}">${SCRIPT}</script>`;
  return html.replace("<head>", `<head>${meta}${script}`).replace("<style>", `<style nonce="${nonce}">`);
}
