import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { offerInstallation } from "./installation";
import { onPythonChanged } from "./python";
import { findServer } from "./server";
import { serverSettings } from "./settings";
import { type Layers, StatusItem } from "./status";

let client: LanguageClient | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("dfyaudit", { log: true });
  const status = new StatusItem();

  // One after the other, so that two quick changes of a setting cannot leave two servers running.
  let restarting = Promise.resolve();
  const restart = (): void => {
    restarting = restarting.then(start).catch((error: unknown) => {
      log.error(String(error));
      status.showProblem("The server did not start. The dfyaudit output channel says why.");
    });
  };

  async function start(): Promise<void> {
    await deactivate();
    status.clear();
    const server = await findServer(context);
    if (server === undefined) {
      status.showProblem("The server is not installed.");
      void offerInstallation(context, log).then((installed) => {
        if (installed) restart();
      });
      return;
    }
    log.info(`Using ${server.path}, from ${server.origin}`);
    client = createClient(server.path, context, log);
    client.onNotification("dfyaudit/layers", (layers: Layers) => status.update(layers));
    await client.start();
  }

  const sendSettings = (): void => {
    if (client?.isRunning()) {
      void client.sendNotification("workspace/didChangeConfiguration", { settings: { dfyaudit: serverSettings() } });
    }
  };

  context.subscriptions.push(
    log,
    status,
    vscode.commands.registerCommand("dfyaudit.restart", restart),
    vscode.commands.registerCommand("dfyaudit.auditAllFiles", () => askServer("dfyaudit.auditWorkspace")),
    vscode.commands.registerTextEditorCommand("dfyaudit.auditActiveFile", ({ document }) => {
      void askServer("dfyaudit.auditFile", document.uri.toString());
    }),
    vscode.commands.registerTextEditorCommand("dfyaudit.showCheatAtCursor", ({ document, selection }) => {
      void askServer("dfyaudit.showCheat", document.uri.toString(), selection.active.line);
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("dfyaudit.serverPath")) restart();
      else if (change.affectsConfiguration("dfyaudit") || change.affectsConfiguration("dafny")) sendSettings();
    }),
    vscode.extensions.onDidChange(sendSettings),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
  );
  void onPythonChanged(restart, context.subscriptions);
  restart();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

function createClient(command: string, context: vscode.ExtensionContext, log: vscode.LogOutputChannel): LanguageClient {
  return new LanguageClient(
    "dfyaudit",
    // Not in the workspace, because Windows looks for programs in the current folder first.
    { command, args: ["server"], options: { cwd: context.extensionPath } },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "dafny" })),
      initializationOptions: serverSettings,
      outputChannel: log,
      middleware: {
        window: {
          // Every document that the server opens is a Markdown page.
          async showDocument({ uri }) {
            await vscode.commands.executeCommand("markdown.showPreviewToSide", vscode.Uri.parse(uri));
            return { success: true };
          },
        },
      },
    },
  );
}

async function askServer(command: string, ...args: unknown[]): Promise<void> {
  if (client?.isRunning()) await client.sendRequest("workspace/executeCommand", { command, arguments: args });
  else void vscode.window.showWarningMessage("The dfyaudit server is not running.");
}
