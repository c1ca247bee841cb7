/** What the server adds to LSP. docs/editors.md describes it. */

import { NotificationType, type Position } from "vscode-languageclient/node";

export const SIMULATE = "cuda-lint.simulate";

export interface SimulateArgument {
  uri: string;
  position: Position;
  rule?: string;
  launch?: string;
  open?: boolean;
}

export interface SimulateResult {
  kernel: string;
  html: string;
  /** The URI of each file that the run read, by the path that the page has for it. */
  sources?: Record<string, string>;
}

export interface FileStatus {
  uri: string;
  version: number;
  settled: boolean;
  kernels: number;
  checked: number;
}

export const STATUS = new NotificationType<FileStatus>("cuda-lint/status");
