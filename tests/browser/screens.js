// Steps that hold a screen to what every screen must be, and steps for the parts around the screens.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import axe from "axe-core";
import { button, click, heading, PHONE, resize, untilKeptOffline, untilLoaded, WINDOW } from "./page.js";

/** At a window's size in the dark and a phone's in the light: no axe violation, and nothing wider than the screen. */
export async function inspect(page) {
  await untilLoaded(page);
  if (process.env.CROSSING_SCREENS) await photograph(page, process.env.CROSSING_SCREENS);
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
  for (const [size, colorScheme] of [
    [WINDOW, "dark"],
    [PHONE, "light"],
  ]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await resize(page, size);
    const found = await page.evaluate(async () => {
      const { violations } = await globalThis.axe.run({ resultTypes: ["violations"], preload: false });
      return violations.flatMap(({ id, nodes }) =>
        nodes.map((it) => `${id}: ${it.html} ${it.failureSummary}`),
      );
    });
    assert.deepEqual([...found, ...(await tooWide(page))], [], `${size.width} px wide`);
  }
}

let photographs = 0;

/** For people to look at: the screen in both languages, both themes and both sizes. */
async function photograph(page, prefix) {
  const number = String(++photographs).padStart(2, "0");
  const chosen = await page.evaluate(() => localStorage.getItem("crossing.language") ?? "system");
  for (const language of ["zh-TW", "en"]) {
    await speak(page, language);
    for (const size of [WINDOW, PHONE]) {
      await resize(page, size);
      for (const colorScheme of ["dark", "light"]) {
        await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
        await page.screenshot({ path: `${prefix}-${number}-${language}-${size.width}-${colorScheme}.png` });
      }
    }
  }
  await speak(page, chosen);
}

async function speak(page, language) {
  await page.evaluate((language) => {
    localStorage.setItem("crossing.language", language);
    dispatchEvent(new StorageEvent("storage", { key: "crossing.language" }));
  }, language);
  await page.waitForFunction(
    (tag) => document.documentElement.lang === tag,
    language.replace("system", "en"),
  );
}

const tooWide = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll("html, .scroller, .dock")]
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => `too wide: ${box.tagName}.${box.className}`),
  );

export async function fitsWithLargeText(page) {
  await page.evaluate(() => (document.documentElement.style.fontSize = "200%"));
  assert.deepEqual(await tooWide(page), []);
  await page.evaluate(() => (document.documentElement.style.fontSize = ""));
}

export async function isGone(page, role) {
  await page.getByRole(role).waitFor({ state: "detached" });
}

export async function tapText(page, text) {
  await click(page.getByText(text, { exact: true }));
}

export async function confirm(page, name) {
  await click(page.getByRole("alertdialog").getByRole("button", { name }));
}

export async function search(page, words, status) {
  await page.getByRole("searchbox").fill(words);
  await page.getByRole("status").filter({ hasText: status }).waitFor({ state: "attached" });
}

/** Starts on the inbox, where `first` and `second` are neighbouring features of `project`. */
export async function useKeys(page, project, first, second) {
  await resize(page, WINDOW);
  await page.keyboard.press("/");
  const box = page.getByRole("searchbox");
  await box.and(page.locator(":focus")).waitFor();
  await page.keyboard.type("ing?");
  assert.equal(await box.inputValue(), "ing?", "no key acts while the owner types");
  await box.clear();
  await box.blur();
  await page.locator("body").dispatchEvent("keydown", { key: "g", isComposing: true });
  assert.equal(
    await page.evaluate(() => location.hash),
    "#/history",
    "no key acts while an input method composes",
  );

  await page.keyboard.press("g");
  await heading(page, "Goals").waitFor();
  await page.getByRole("main").locator(":focus").waitFor();
  await click(page.getByRole("navigation").getByRole("link", { name: project, exact: true }));
  await heading(page, first).waitFor();
  await page.keyboard.press("j");
  await heading(page, second).waitFor();
  await page.keyboard.press("k");
  await heading(page, first).waitFor();
  await page.keyboard.press("?");
  await page.getByRole("dialog", { name: "Keyboard shortcuts" }).waitFor();
}

/** Gives the web shell's transport what only the window's has, so that axe can see those screens. */
export async function pretendToBeTheWindow(page) {
  await page.evaluate(() => {
    const problem = { code: "environment", message: "It has no commit.", hint: "Make one." };
    const machine = {
      pickFolder: async () => "/home/owner/專案",
      addProject: async () => ({ project: "p", wrote: "[agent]\n", missing: [problem], warnings: [] }),
      desktop: async () => null,
      logins: async () => [
        {
          agent: "claude",
          name: "Claude Code",
          installed: true,
          login: { subscription: true, source: { kind: "saved" } },
        },
        { agent: "codex", name: "Codex", installed: false, login: null },
      ],
      giveUpLogin: async () => undefined,
      startsAtLogin: async () => true,
    };
    Object.defineProperties(Object.prototype, {
      machine: { value: machine, writable: true },
      prefer: { value: async () => undefined, writable: true },
    });
  });
}

export async function openLogin(page, name) {
  await click(page.getByRole("dialog").getByRole("group", { name }).getByRole("button"));
}

/** Pairs through a proxy that stands in for newer daemons by renaming the build, and then for none at all. */
export async function followUpdates(page, link) {
  const { origin, hash } = new URL(link);
  let version = "first";
  const proxy = createServer((asked, answer) => {
    const headers = { ...asked.headers, "accept-encoding": "identity" };
    const passed = request(origin + asked.url, { method: asked.method, headers }, (reply) => {
      delete reply.headers["content-length"];
      answer.writeHead(reply.statusCode, reply.headers);
      if (asked.url !== "/worker.js") return void reply.pipe(answer);
      // It breaks off if the connections are closed meanwhile.
      text(reply).then(
        (worker) => answer.end(worker.replace(/VERSION = "\w+"/, `VERSION = "${version}"`)),
        () => answer.destroy(),
      );
    });
    answer.on("close", () => passed.destroy());
    asked.pipe(passed.on("error", () => answer.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    await page.goto(`http://127.0.0.1:${proxy.address().port}/${hash}`);
    await heading(page, "Inbox").waitFor();
    await untilKeptOffline(page);
    for (version of ["second", "third"]) {
      proxy.closeAllConnections();
      await button(page, "Reload").waitFor();
      await Promise.all([page.waitForEvent("load"), button(page, "Reload").click()]);
      await heading(page, "Inbox").waitFor();
    }
  } finally {
    proxy.close().closeAllConnections();
  }
  await page.reload();
  await page.getByRole("status").filter({ hasText: "Offline" }).waitFor();
  const kept = await page.evaluate(async () => ({
    versions: await caches.keys(),
    paths: (await (await caches.open("third")).keys()).map(({ url }) => new URL(url).pathname),
  }));
  assert.deepEqual(kept.versions, ["second", "third"]);
  assert.ok(
    kept.paths.some((path) => path.startsWith("/assets/Qr-")),
    "a chunk that was never used is kept",
  );
  assert.ok(!kept.paths.some((path) => path.startsWith("/api/")));
}
