// The packaged extension in code-server, driven in Chromium: node vscode.mjs EDITORS SCRATCH SCREENSHOTS

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const client = join(import.meta.dirname, "../../vscode-client");
const require = createRequire(join(client, "package.json"));
const { chromium } = require("playwright-core");
const which = require("which");

const [editors, scratch, screenshots] = process.argv.slice(2);
// Not bin/code-server, which takes whatever Node is on PATH and splits its arguments at spaces.
const node = join(editors, "bin/node");
const codeServer = [
  join(editors, "share/code-server/out/node/entry.js"),
  ...["--user-data-dir", join(scratch, "data"), "--extensions-dir", join(scratch, "extensions")],
  ...["--config", join(scratch, "config.yaml")],
];
// Without VSCODE_CLI, the editor would swap our PATH for that of a login shell.
const env = { ...process.env, VSCODE_CLI: "1", EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: scratch };

async function story(page) {
  const lens = (text) => page.locator(".codelens-decoration", { hasText: text });
  const problem = (text) => page.locator(".markers-panel .monaco-list-row", { hasText: text });
  const errorOfDafny = problem(/postcondition (could not|might not).*dafny/i);
  const hover = page.locator(".monaco-hover:visible");

  await step(page, "warnings", async () => {
    await open(page, "story.dfy");
    await command(page, "View: Focus Problems");
    await problem("ensures does not reference any spec predicate").waitFor();
    await problem("tautological postcondition").waitFor();
    await page.locator(".squiggly-warning").first().waitFor();
    await page.locator(".statusbar-item", { hasText: "Of 2: 2 verified, 0 bound, 0 captured" }).waitFor();
  });
  await step(page, "dafny-on-save", async () => {
    await goTo(page, "6:12");
    await page.keyboard.type("-");
    await page.keyboard.press("Control+S");
    await errorOfDafny.waitFor();
    await lens("Layer 0 of 3").waitFor();
  });
  await step(page, "settings-apply-at-once", async () => {
    await command(page, "Preferences: Open User Settings (JSON)");
    await page.locator(".view-line", { hasText: "chat.disableAIFeatures" }).waitFor();
    await goTo(page, "1:2");
    await page.keyboard.insertText('"dfyaudit.showVerifierDiagnostics": false,');
    await page.keyboard.press("Control+S");
    await errorOfDafny.waitFor({ state: "detached" });
    await open(page, "story.dfy");
  });
  await step(page, "hover", async () => {
    await goTo(page, "6:12");
    await page.keyboard.press("Delete");
    await page.keyboard.press("Control+S");
    await lens("Layer 1 of 3").nth(1).waitFor();
    await goTo(page, "3:9");
    await command(page, "Show or Focus Hover");
    await hover.getByText("Layer 1 of 3").waitFor();
  });
  await step(page, "fixes", async () => {
    await goTo(page, "4:12");
    await page.keyboard.press("Control+Period");
    await page.locator(".action-widget .monaco-list-row.focused", { hasText: "IsPositive(y)" }).waitFor();
  });
  await step(page, "fixed", async () => {
    await page.keyboard.press("Enter");
    await page.locator(".view-line", { hasText: /ensures\sIsPositive\(y\)/ }).waitFor();
    await problem("ensures does not reference any spec predicate").waitFor({ state: "detached" });
    await page.keyboard.press("Control+S");
    await lens("Layer 2 of 3").waitFor();
  });
  await step(page, "witness", async () => {
    await command(page, "View: Close All Editors");
    await command(page, "View: Toggle Primary Side Bar Visibility");
    await open(page, "sort.dfy");
    await lens("Layer 2 of 3: ✓ verified, ✓ bound, ✗ not captured").waitFor();
    await goTo(page, "8:8");
    await command(page, "Show or Focus Hover");
    await hover.getByText("r = []").waitFor();
  });
  await step(page, "cheating-implementation", async () => {
    await command(page, "dfyaudit: Show the Cheating Implementation");
    await page.frameLocator("iframe.webview").frameLocator("#active-frame").getByText("r := [];").waitFor();
  });
  await step(page, "rule-page", async () => {
    await command(page, "View: Focus Problems");
    await page.locator(".markers-panel").getByText("trivial-implementation").first().click();
    await page.locator(".tab", { hasText: "trivial-implementation.dfyaudit.md" }).waitFor();
  });
  await step(page, "workspace", async () => {
    await command(page, "dfyaudit: Audit the Workspace");
    await page.locator(".notification-toast", { hasText: "Files audited: 2." }).waitFor();
  });
}

async function step(page, name, actions) {
  try {
    await actions();
    console.log(`ok  ${name}`);
  } finally {
    await page.screenshot({ path: join(screenshots, `${name}.png`) });
  }
}

async function quickOpen(page, typed, shown, attempts = 12) {
  const timeout = 10_000;
  try {
    await page.keyboard.press("Control+P");
    await page.locator(".quick-input-box input").fill(typed, { timeout });
    await page.locator(".quick-input-list .monaco-list-row.focused", { hasText: shown }).waitFor({ timeout });
  } catch (error) {
    // The box closes when an editor that was still opening takes the focus.
    if (attempts === 1) throw error;
    return quickOpen(page, typed, shown, attempts - 1);
  }
  await page.keyboard.press("Enter");
}

async function open(page, name) {
  await quickOpen(page, name, name);
  await page.locator(".tab.active", { hasText: name }).waitFor();
}

const command = (page, title) => quickOpen(page, `>${title}`, title);
const goTo = (page, place) => quickOpen(page, `:${place}`, `line ${place.split(":")[0]}`);

function writeSettings() {
  const settings = {
    "chat.disableAIFeatures": true,
    "breadcrumbs.enabled": false,
    "editor.minimap.enabled": false,
    "editor.quickSuggestions": { other: "off" },
    "extensions.autoCheckUpdates": false,
    "files.autoSave": "off",
    "git.enabled": false,
    "json.schemaDownload.enable": false,
    "npm.fetchOnlinePackageInfo": false,
    // --disable-telemetry alone does not reach the built-in extensions.
    "telemetry.telemetryLevel": "off",
    "workbench.editor.useModal": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
  };
  mkdirSync(join(scratch, "data/User"), { recursive: true });
  writeFileSync(join(scratch, "data/User/settings.json"), JSON.stringify(settings, null, 2));
}

function address(server) {
  return new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error("code-server did not start")));
    server.stdout.on("data", (data) => {
      const found = /listening on (http:\S+)/.exec(data);
      if (found) resolve(found[1]);
    });
  });
}

writeSettings();
execFileSync(node, [...codeServer, "--install-extension", join(client, "dfyaudit.vsix")], { env });
const flags = "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check --disable-workspace-trust";
const server = spawn(node, [...codeServer, ...flags.split(" ")], {
  env,
  detached: true,
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => process.kill(-server.pid, "SIGKILL"));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const url = await address(server);
const browser = await chromium.launch({ executablePath: which.sync("chromium") });
const page = await browser.newPage({ viewport: { width: 1100, height: 680 }, locale: "en-US" });
page.setDefaultTimeout(120_000);
await page.route((target) => target.hostname !== "127.0.0.1", (route) => route.abort());
await page.goto(`${url}?folder=${encodeURIComponent(join(scratch, "project"))}`);
await page.locator(".explorer-item", { hasText: "story.dfy" }).waitFor();
await story(page);
await browser.close();
process.exit(0);
