/** Which documents the server is given, and whether a window has any CUDA at all. */

import * as vscode from "vscode";

const SCHEMES = ["file", "untitled"];
const LANGUAGES = ["cuda-cpp", "cpp", "c", "python"];
const SIGN_OF_CUDA = /\b__global__\b|<<<[^<>\n]+,|\b(Raw(Kernel|Module)|SourceModule|nvrtcCreateProgram)\(/;

export const SELECTOR = [
  ...SCHEMES.flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language }))),
  ...LANGUAGES.map((language) => ({ scheme: "vscode-notebook-cell", language })),
];

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SELECTOR, document) > 0;
}

/** VS Code takes CUDA for C++ in a header, and in a new document whose language it has guessed. */
function isCuda(document: vscode.TextDocument): boolean {
  return isServed(document) && (document.languageId === "cuda-cpp" || SIGN_OF_CUDA.test(document.getText()));
}

/** Resolves once there is CUDA in a document or in the workspace. In plain C++ or Python, it never does. */
export function whenCudaAppears(subscriptions: vscode.Disposable[]): Promise<void> {
  return new Promise((resolve) => {
    const listeners = vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument((document) => isCuda(document) && done()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => isCuda(document) && done()),
    );
    function done(): void {
      listeners.dispose();
      resolve();
    }
    subscriptions.push(listeners);
    if (vscode.workspace.textDocuments.some(isCuda)) {
      done();
    } else {
      void vscode.workspace.findFiles("**/*.{cu,cuh,hip}", undefined, 1).then((found) => found.length && done());
    }
  });
}
