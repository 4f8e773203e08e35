/** The environment selected in Microsoft's Python extension, when that is installed. */

import * as vscode from "vscode";

interface Environments {
  getActiveEnvironmentPath(): { path: string };
  resolveEnvironment(environment: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
}

export async function selectedPython(): Promise<string | undefined> {
  const api = await environments();
  const environment = await api?.resolveEnvironment(api.getActiveEnvironmentPath());
  return environment?.executable.uri?.fsPath;
}

export async function onPythonChanged(listener: () => void, subscriptions: vscode.Disposable[]): Promise<void> {
  (await environments())?.onDidChangeActiveEnvironmentPath(listener, undefined, subscriptions);
}

async function environments(): Promise<Environments | undefined> {
  // A workspace can bring a Python environment of its own.
  if (!vscode.workspace.isTrusted) return undefined;
  const extension = vscode.extensions.getExtension<{ environments?: Environments }>("ms-python.python");
  return (await extension?.activate())?.environments;
}
