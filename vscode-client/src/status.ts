import * as vscode from "vscode";

/** The server's `dfyaudit/layers` notification: how many of a file's declarations pass each layer. */
export interface Layers {
  uri: string;
  audited: number;
  verified: number;
  bound: number;
  captured: number;
}

/** The status bar item, which shows the counts of the file in the active editor. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("layers", vscode.StatusBarAlignment.Left);
  private readonly files = new Map<string, Layers>();
  private problem: string | undefined;
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(() => this.render()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.files.delete(uri.toString())),
  ];

  constructor() {
    this.item.name = "dfyaudit";
  }

  update(layers: Layers): void {
    this.files.set(vscode.Uri.parse(layers.uri).toString(), layers);
    this.render();
  }

  showProblem(problem: string): void {
    this.problem = problem;
    this.render();
  }

  clear(): void {
    this.files.clear();
    this.problem = undefined;
    this.render();
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private render(): void {
    const document = vscode.window.activeTextEditor?.document;
    const layers = document && this.files.get(document.uri.toString());
    if (this.problem && document?.languageId === "dafny") {
      this.show("$(warning) dfyaudit", `${this.problem} Click to try again.`, "dfyaudit.restart");
    } else if (layers?.audited) {
      const { audited, verified, bound, captured } = layers;
      this.show(
        `$(layers) Of ${audited}: ${verified} verified, ${bound} bound, ${captured} captured`,
        "dfyaudit: the declarations of this file that pass each layer. Click to audit it now.",
        "dfyaudit.auditActiveFile",
      );
    } else {
      this.item.hide();
    }
  }

  private show(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command }).show();
  }
}
