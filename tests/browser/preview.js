// What the owner does with a build, and what its page can do to the app.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { click } from "./page.js";

async function tapOpen(page, name) {
  const opened = page.context().waitForEvent("page");
  const build = page.getByRole("group", { name: `· ${name}` });
  await click(build.getByRole("button", { name: "Open preview" }));
  return opened;
}

/** The preview's tab is the one that later steps act on. */
export async function openPreview(page, name) {
  const tab = await tapOpen(page, name);
  await tab.getByRole("heading", { name: "Pantry" }).waitFor();
  await tab.waitForLoadState();
  assert.notEqual(new URL(tab.url()).origin, new URL(page.url()).origin);
}

export async function openInVain(page, name) {
  // The request waits until the tab has been seen, which it might otherwise never be.
  await page.evaluate(() => {
    const [send, gate] = [window.fetch, (window.gate = Promise.withResolvers())];
    window.fetch = (...request) => gate.promise.then(() => send(...request));
  });
  const closed = (await tapOpen(page, name)).waitForEvent("close");
  await page.evaluate(() => window.gate.resolve());
  await closed;
}

/** It tries with the shell's own token too, to show that the origin alone is refused. */
export async function reachesNothingOfTheApp(tab) {
  const shell = tab.context().pages()[0];
  const app = new URL(shell.url()).origin;
  const call = shell.waitForRequest((request) => request.headers().authorization);
  await shell.reload();
  const { authorization } = (await call).headers();

  const answers = [];
  const session = await tab.context().newCDPSession(tab);
  await session.send("Network.enable");
  const answered = new Promise((resolve) =>
    session.on(
      "Network.responseReceivedExtraInfo",
      ({ statusCode }) => answers.push(statusCode) === 4 && resolve(),
    ),
  );
  const found = await tab.evaluate(
    async ([app, authorization]) => {
      const tryTo = (path, init) =>
        fetch(`${app}/api/${path}`, { credentials: "include", ...init }).then(
          () => path,
          () => null,
        );
      const body = JSON.stringify({ key: "k", command: { kind: "shutdown" } });
      const reached = [
        await tryTo("challenge", { method: "POST" }),
        await tryTo("views/desktop", { mode: "no-cors" }),
        await tryTo("commands", { method: "POST", mode: "no-cors", body }),
        await tryTo("commands", { method: "POST", headers: { authorization }, body }),
      ];
      return {
        reached: reached.filter(Boolean),
        databases: await indexedDB.databases(),
        stored: [...Object.keys(localStorage), ...Object.keys(sessionStorage), ...(await caches.keys())],
        cookie: document.cookie,
        opener: window.opener !== null,
        address: location.pathname + location.search + location.hash,
      };
    },
    [app, authorization],
  );
  assert.deepEqual(found, {
    reached: [],
    databases: [],
    stored: [],
    cookie: "",
    opener: false,
    address: "/",
  });
  await answered;
  assert.deepEqual(
    answers.filter((status) => status < 400),
    [],
  );
  assert((await shell.evaluate(() => indexedDB.databases())).length > 0, "the app has something to read");
}

export async function installWorker(tab) {
  await tab.evaluate(() => navigator.serviceWorker.register("/worker.js").then(() => undefined));
  await tab.waitForFunction(() => navigator.serviceWorker.controller);
}

/** How many service workers the page has, and the pages that they have been asked for. */
export function workersAndPages(tab) {
  return tab.evaluate(async () => {
    const seen = await (await caches.open("seen")).keys();
    const pages = seen
      .map(({ url }) => url.replace(location.origin, ""))
      .filter((path) => !/\.\w+$/.test(path));
    return [(await navigator.serviceWorker.getRegistrations()).length, pages];
  });
}

/** Returns the hash of what arrived. */
export async function downloadApk(page) {
  const download = page.waitForEvent("download");
  await click(page.getByRole("button", { name: "Download APK" }));
  assert.match((await download).suggestedFilename(), /^my-project-測試-app-\w{7}\.apk$/);
  return createHash("sha256")
    .update(await readFile(await (await download).path()))
    .digest("hex");
}

export async function reloadOnceSocketCloses(tab) {
  await tab.waitForFunction(() => window.socket.readyState === WebSocket.CLOSED);
  await tab.reload();
}
