import * as path from "node:path";
import * as vscode from "vscode";

const OFFICIAL_EXTENSION = "dafny-lang.ide-vscode";

/** The settings as the server takes them, with the defaults that depend on the official extension filled in. */
export function serverSettings(): object {
  const settings = vscode.workspace.getConfiguration("dfyaudit");
  const official = vscode.extensions.getExtension(OFFICIAL_EXTENSION);
  return {
    dafny: programSetting("dfyaudit", "dafny") || (official && customDafny(official)) || null,
    verify: settings.get("verify"),
    showVerifierDiagnostics: settings.get("showVerifierDiagnostics") ?? official === undefined,
    codeLens: settings.get("codeLens"),
  };
}

/** A setting that chooses a program. In an untrusted workspace, only the user's own value counts. */
export function programSetting(section: string, name: string): string | undefined {
  const settings = vscode.workspace.getConfiguration(section);
  return vscode.workspace.isTrusted ? settings.get<string>(name) : settings.inspect<string>(name)?.globalValue;
}

/** The Dafny that the official extension was told to use. The server finds one that it downloaded by itself. */
function customDafny(official: vscode.Extension<unknown>): string | undefined {
  const cliPath = programSetting("dafny", "version") === "custom" && programSetting("dafny", "cliPath");
  return cliPath ? path.resolve(official.extensionPath, cliPath) : undefined;
}
