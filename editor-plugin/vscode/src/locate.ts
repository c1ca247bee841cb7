/** Finds the `cuda-lint` program: in the setting, the selected Python environment, or PATH. */

import { PythonExtension } from "@vscode/python-extension";
import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const NAME = "cuda-lint";
const SETTING = "cuda-lint.path";
const VERSION_TIMEOUT_MS = 60_000; // a first start on a network drive is slow

/** There is no program that can be used. The message is for users, and says what to do. */
export class NotFound extends Error {}

export async function locate(): Promise<string> {
  // In an untrusted workspace, VS Code leaves the workspace's own value out: see `restrictedConfigurations`.
  const setting = vscode.workspace.getConfiguration().get(SETTING, "").trim();
  const program = setting ? fromSetting(setting) : await fromEnvironment();
  const objection = await objectionTo(program);
  if (objection) {
    const advice = setting ? `Correct or clear the setting ${SETTING}.` : `Install it again, or set ${SETTING}.`;
    throw new NotFound(`${program} ${objection}. ${advice}`);
  }
  return program;
}

/** Opens the settings editor on the tab that holds the program's path, or that can hold it. */
export function openSetting(): Thenable<unknown> {
  const isInWorkspace = vscode.workspace.getConfiguration().inspect(SETTING)?.workspaceValue !== undefined;
  // In a remote window, the User tab has no settings of the machine.
  const tab = isInWorkspace ? "openWorkspaceSettings" : vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
  return vscode.commands.executeCommand(`workbench.action.${tab}`, { query: SETTING });
}

async function fromEnvironment(): Promise<string> {
  const found = candidates(NAME, [...(await pythonFolders()), ...pathFolders()]).find(isProgram);
  if (!found) {
    throw new NotFound(
      'cuda-lint was not found. Run "pip install ." in a clone of cuda-lint, then put the program on PATH, ' +
        `select its Python environment, or set ${SETTING}.` +
        (vscode.workspace.isTrusted ? "" : " Until you trust this workspace, only PATH and your user setting count."),
    );
  }
  return found;
}

/** Asks the program for its version, since any other program would fail as a server with obscure errors. */
function objectionTo(program: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = execFile(program, ["--version"], { timeout: VERSION_TIMEOUT_MS }, (error, output, errors) => {
      if (error) {
        const cause = errors.trim().split("\n").at(-1) || (error.killed ? "no answer" : `status ${error.code}`);
        resolve(`is not a working cuda-lint: --version fails with "${cause.slice(0, 200)}"`);
      } else {
        const answer = output.trim().split("\n")[0]?.slice(0, 200);
        resolve(/^cuda-lint \d/m.test(output) ? undefined : `is not cuda-lint: --version gives "${answer}"`);
      }
    });
    child.stdin?.end();
  });
}

/** The Python extension's API, unless it is missing or an untrusted workspace could choose the environment. */
export async function python(): Promise<PythonExtension | undefined> {
  return vscode.workspace.isTrusted ? PythonExtension.api().catch(() => undefined) : undefined;
}

function fromSetting(setting: string): string {
  const given = setting.replace(/^~(?=[\\/])/, () => os.homedir());
  const isBareName = path.basename(given) === given;
  const workspace = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const folders = path.isAbsolute(given) ? [""] : isBareName ? pathFolders() : workspace.map(({ uri }) => uri.fsPath);
  const files = candidates(given.replace(/^\$\{workspaceFolder\}/, "."), folders);
  const found = files.find(isProgram);
  if (!found) {
    const cause = isBareName ? "is not on PATH" : whyNoProgram(files[0]);
    throw new NotFound(
      `The setting ${SETTING} names ${(!isBareName && files[0]) || given}, which ${cause}. ` +
        "Give the full path of the cuda-lint program, or clear the setting to have it searched for.",
    );
  }
  return found;
}

function whyNoProgram(file: string | undefined): string {
  if (!file) {
    return "is relative, with no trusted folder open";
  }
  if (!fs.existsSync(file)) {
    return "does not exist";
  }
  return fs.statSync(file).isDirectory() ? "is a folder" : "is not executable";
}

async function pythonFolders(): Promise<string[]> {
  const environments = (await python())?.environments;
  const selected = environments?.getActiveEnvironmentPath(vscode.workspace.workspaceFolders?.[0]);
  const resolved = selected && (await environments?.resolveEnvironment(selected).catch(() => undefined));
  const interpreter = resolved?.executable.uri?.fsPath;
  // On Windows, only a virtual environment keeps its interpreter among its scripts.
  return interpreter ? [path.dirname(interpreter), path.join(path.dirname(interpreter), "Scripts")] : [];
}

/** The absolute entries of PATH. A relative one would be looked up in the workspace. */
function pathFolders(): string[] {
  return (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

function candidates(name: string, folders: readonly string[]): string[] {
  const file = process.platform === "win32" && !path.extname(name) ? `${name}.exe` : name;
  return folders.map((folder) => path.join(folder, file));
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
