import * as path from "node:path";
import * as vscode from "vscode";
import which from "which";

import { installedServer } from "./installation";
import { selectedPython } from "./python";
import { programSetting } from "./settings";

export interface Server {
  path: string;
  origin: string;
}

/** The `dfyaudit` program: from the setting, the selected Python environment, PATH, or our own environment. */
export async function findServer(context: vscode.ExtensionContext): Promise<Server | undefined> {
  const configured = programSetting("dfyaudit", "serverPath");
  if (configured) return { path: inWorkspace(configured), origin: "the setting dfyaudit.serverPath" };

  const python = await selectedPython();
  const places = [
    { origin: "the selected Python environment", path: python && (await besidePython(python)) },
    { origin: "PATH", path: await which("dfyaudit", { nothrow: true }) },
    { origin: "the extension's own environment", path: await installedServer(context) },
  ];
  return places.find((place): place is Server => Boolean(place.path));
}

function inWorkspace(program: string): string {
  const folder = vscode.workspace.isTrusted && vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder && path.basename(program) !== program ? path.resolve(folder, program) : program;
}

function besidePython(python: string): Promise<string | null> {
  const folder = path.dirname(python);
  return which("dfyaudit", { path: [folder, path.join(folder, "Scripts")].join(path.delimiter), nothrow: true });
}
