/** The extension's own Python environment, made from the wheel that it carries. */

import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import which from "which";

import { selectedPython } from "./python";

/** The wheel's file name, which the bundler fills in. */
declare const WHEEL: string;

const run = promisify(execFile);

export function installedServer(context: vscode.ExtensionContext): Promise<string | null> {
  return which(programIn(environment(context), "dfyaudit"), { nothrow: true });
}

/** Resolves to whether the server was installed. */
export async function offerInstallation(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Promise<boolean> {
  const choice = await vscode.window.showInformationMessage(
    "The dfyaudit server was not found. Install it into a Python environment of its own? " +
      "pip will download the packages that it needs.",
    "Install",
    "Set Its Path",
  );
  if (choice === "Set Its Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "dfyaudit.serverPath");
  }
  if (choice !== "Install") return false;
  try {
    const progress = { location: vscode.ProgressLocation.Notification, title: "Installing the dfyaudit server" };
    await vscode.window.withProgress(progress, () => install(context));
    return true;
  } catch (error) {
    log.error(String(error));
    log.show();
    void vscode.window.showErrorMessage("The dfyaudit server could not be installed. The output channel says why.");
    return false;
  }
}

async function install(context: vscode.ExtensionContext): Promise<void> {
  const python = await findPython();
  const wheel = context.asAbsolutePath(path.join("dist", WHEEL));
  await fs.rm(context.globalStorageUri.fsPath, { recursive: true, force: true });
  // -I keeps the current folder off Python's module path.
  await run(python, ["-I", "-m", "venv", environment(context)]);
  await run(programIn(environment(context), "python"), ["-I", "-m", "pip", "install", "--quiet", wheel]);
}

async function findPython(): Promise<string> {
  for (const python of [await selectedPython(), "python3", "python", "py"]) {
    if (python && (await isRecent(python))) return python;
  }
  throw new Error("dfyaudit needs Python 3.11 or later, and none was found on PATH.");
}

function isRecent(python: string): Promise<boolean> {
  return run(python, ["-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))"]).then(
    () => true,
    () => false,
  );
}

/** Named after the wheel, so that an updated extension does not go on using the old server. */
function environment(context: vscode.ExtensionContext): string {
  return path.join(context.globalStorageUri.fsPath, path.basename(WHEEL, ".whl"));
}

function programIn(environment: string, name: string): string {
  return path.join(environment, process.platform === "win32" ? "Scripts" : "bin", name);
}
