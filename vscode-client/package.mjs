// Builds dfyaudit.vsix: the bundled client, with the server's wheel inside. $PYTHON chooses the Python that builds it.

import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, rmSync } from "node:fs";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");

rmSync("dist", { recursive: true, force: true });
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".."], { stdio: "inherit" });
const [wheel] = readdirSync("dist");

await build({
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  define: { WHEEL: JSON.stringify(wheel) },
});

copyFileSync("../LICENSE", "LICENSE");
await createVSIX({ packagePath: "dfyaudit.vsix", dependencies: false, allowMissingRepository: true });
