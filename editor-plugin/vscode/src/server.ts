/** Starts, restarts and stops the language server. One server takes all the workspace's folders. */

import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, State, type StaticFeature } from "vscode-languageclient/node";
import { SELECTOR } from "./documents";
import { locate, NotFound, openSetting } from "./locate";
import { messageOf, withoutLinks } from "./messages";
import { STATUS, type SimulateArgument } from "./protocol";
import { simulate } from "./simulate";
import type { Status } from "./status";

const MOST_RESTARTS = 2; // of a server that ran and then crashed, before the user is told

const STATUS_FEATURE: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ...capabilities.experimental, cudaLintStatus: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

/** A client that only logs its errors. Each would otherwise be a notification of its own, in the library's terms. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  private client: LanguageClient | undefined;
  private lastChange = Promise.resolve();

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly status: Status,
  ) {}

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stopNow();
      await this.startNow();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.stopNow());
  }

  /** Makes one change after another, as two servers at once would both register the same command. */
  private inTurn(change: () => Promise<void>): Promise<void> {
    return (this.lastChange = this.lastChange.then(change).catch((error: unknown) => this.fail(error)));
  }

  private async stopNow(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  private async startNow(): Promise<void> {
    this.status.reset();
    const command = await locate();
    this.log.info(`Starting ${command} server`);
    let hasRun = false;
    let restarts = 0;
    const closed = () => {
      const restart = hasRun && restarts++ < MOST_RESTARTS;
      if (hasRun && !restart) {
        this.fail(new Error(`${command} server keeps crashing.`));
      }
      return { action: restart ? CloseAction.Restart : CloseAction.DoNotRestart, handled: true };
    };
    const client: LanguageClient = new QuietClient(
      "cuda-lint",
      "cuda-lint",
      { command, args: ["server"] },
      {
        documentSelector: SELECTOR,
        errorHandler: { closed, error: () => ({ action: ErrorAction.Continue, handled: true }) },
        initializationFailedHandler: () => false,
        outputChannel: this.log,
        middleware: { executeCommand: (_, [argument]) => simulate(client, argument as SimulateArgument) },
      },
    );
    this.client = client;
    client.registerFeature(STATUS_FEATURE);
    client.onNotification(STATUS, (file) => this.status.update(file));
    client.onDidChangeState(({ newState }) => {
      if (client === this.client && newState !== State.Running) {
        this.status.reset(newState === State.Starting ? undefined : "The server has stopped. Click for its log.");
      }
    });
    await client.start().catch(() => {
      throw new Error(`${command} server could not start.`);
    });
    hasRun = true;
  }

  /** Tells the user once, with the next steps as buttons. */
  private fail(error: unknown): void {
    const message = messageOf(error) + (error instanceof NotFound ? "" : " Its log says why.");
    this.log.error(messageOf(error));
    this.status.reset(message);
    const first = error instanceof NotFound ? "Open Settings" : "Show Log";
    void vscode.window.showErrorMessage(withoutLinks(message), first, "Try Again").then((choice) => {
      if (choice === "Open Settings") {
        void openSetting();
      } else if (choice === "Show Log") {
        this.log.show(true);
      } else if (choice) {
        void this.restart();
      }
    });
  }
}
