// What the owner does in the app.

import assert from "node:assert/strict";
import { button, click, heading, reload, saying, seePicture, untilKeptOffline, untilLoaded } from "./page.js";

export * from "./bench.js";
export * from "./builds.js";
export * from "./card.js";
export * from "./dictation.js";
export * from "./large.js";
export * from "./loops.js";
export * from "./markup.js";
export * from "./plan.js";
export * from "./preview.js";
export * from "./push.js";
export * from "./screens.js";

export { reload, seePicture };

/** Ends with the replica and the app's files on the device, so that a test may take the desktop away at once. */
export async function pair(page, link) {
  await page.goto(link);
  // The secret leaves the address.
  await page.waitForFunction(() => location.hash === "#/");
  await heading(page, "Inbox").waitFor();
  await untilLoaded(page);
  await untilKeptOffline(page);
}

export async function pairInVain(page, link) {
  await page.goto(link);
  await saying(page, "alert", "already used or has expired").waitFor();
}

export async function openSecondTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await heading(tab, "Inbox").waitFor();
}

export async function closeTab(page) {
  await page.close();
}

export async function tap(page, role, name) {
  await click(page.getByRole(role, { name }).first());
}

/** Taps a button of the region that has this text in it. */
export async function tapIn(page, text, name) {
  await click(saying(page, "region", text).getByRole("button", { name }));
}

export async function fill(page, name, text) {
  await page.getByRole("textbox", { name }).fill(text);
}

export async function goTo(page, hash) {
  await page.evaluate((hash) => (location.hash = hash), hash);
}

export const addressOf = (page, name) => page.getByRole("link", { name }).first().getAttribute("href");

export async function goBack(page) {
  await page.goBack();
}

/** Waits for an element of this role that has this text in it. */
export async function see(page, role, text) {
  await saying(page, role, text).waitFor();
}

/** Opens a card from the inbox once it is there at this commit. */
export async function openCard(page, title, commit) {
  const name = `${title} ${commit.slice(0, 7)}`;
  await click(page.getByRole("region", { name: "To verify" }).getByRole("link", { name }));
  await heading(page, title).waitFor();
  await page.getByRole("main").getByTitle(commit).waitFor();
}

export async function compareScreenshots(page, name) {
  for (const [side, alt] of [
    ["Before", "before"],
    ["After", "after"],
    ["Changes", "with the changes outlined"],
  ]) {
    await click(page.getByRole("button", { name: side }));
    await seePicture(page, `${name}, ${alt}`);
  }
  await click(page.getByRole("link", { name: `Open ${name} at full size` }));
  await saying(page, "dialog", "sha256:").waitFor();
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Returns the heading of the screen that follows. */
export const verify = (page) => leaveBy(page, button(page, "Verify"));

export async function sendBack(page, note) {
  await click(button(page, "Send back"));
  await page.getByRole("textbox", { name: "Your note" }).fill(note);
  return leaveBy(page, button(page, "Send back to the agent"));
}

async function leaveBy(page, control) {
  const title = page.getByRole("main").getByRole("heading", { level: 1 });
  const before = await title.textContent();
  await click(control);
  return title.filter({ hasNotText: before }).textContent();
}

export async function noteIsInDraft(page, note) {
  await click(button(page, "Send back"));
  assert.equal(await page.getByRole("textbox", { name: "Your note" }).inputValue(), note);
}

export async function acceptNewCommit(page, commit) {
  await saying(page, "alert", `It is now at ${commit.slice(0, 7)}`).waitFor();
  assert.equal(await button(page, "Verify").count(), 0);
  await click(button(page, "Look from the top"));
}

export async function answer(page, question, text) {
  await click(saying(page, "region", question).getByRole("link", { name: "Answer", exact: true }));
  await saying(page, "dialog", question).getByRole("textbox", { name: "Your answer" }).fill(text);
  await click(button(page, "Send answer"));
  await heading(page, "Inbox").waitFor();
}

export async function attachScreen(page) {
  const buffer = await page.screenshot();
  await page
    .getByLabel("Attach pictures")
    .setInputFiles({ name: "screen.png", mimeType: "image/png", buffer });
  await button(page, "Remove screen.png").waitFor();
}

export async function writeSpec(page, text) {
  await click(page.getByRole("link", { name: "New spec" }));
  const spec = page.getByRole("textbox", { name: "Spec" });
  await click(page.getByText("Options", { exact: true }));
  const open = (buffer) =>
    page.getByLabel("Open a file").setInputFiles({ name: "規格.md", mimeType: "", buffer });
  await open(Buffer.from([0xb3, 0x57, 0xae, 0xe6]));
  await saying(page, "alert", "規格.md is not UTF-8 text").waitFor();
  // As Notepad saves "Unicode".
  await open(Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"));
  await saying(page, "alert", "規格.md").waitFor({ state: "detached" });
  await page.getByLabel("Attach pictures").setInputFiles([
    { name: "草圖.png", mimeType: "image/png", buffer: await page.screenshot() },
    { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("No picture") },
  ]);
  await saying(page, "alert", "Not attached: notes.txt").waitFor();
  await button(page, "Remove 草圖.png").waitFor();

  await page.getByRole("button", { name: "Make a plan", disabled: false }).waitFor();
  await spec.dispatchEvent("keydown", { key: "Enter", ctrlKey: true, isComposing: true });
  await reload(page);
  assert.equal(await spec.inputValue(), text, "the draft is neither sent nor lost");
  await button(page, "Remove 草圖.png").waitFor();
  await spec.press("Control+Enter");
}

/** Opens every fold, and finds `markup` as text and none of the elements that it would make. */
export async function seeAsText(page, markup) {
  const screen =
    (await page.getByRole("dialog").count()) > 0 ? page.getByRole("dialog") : page.getByRole("main");
  await screen.getByRole("region").first().waitFor();
  const closed = screen.locator("details:not([open]) > summary");
  await untilLoaded(screen);
  while ((await closed.count()) > 0) {
    await click(closed.first());
    await untilLoaded(screen);
  }
  await screen.getByText(markup).filter({ visible: true }).first().waitFor();
  assert.equal(await page.locator("body :is(script, marquee, img:not([src^='blob:']))").count(), 0);
  assert.equal(await page.evaluate(() => document.querySelector("main > div:not(.bar)").scrollWidth), 390);
}

export async function revokeOwnDevice(page) {
  await click(button(saying(page, "group", "This device"), "Revoke"));
  await click(button(page.getByRole("alertdialog"), "Revoke"));
  await heading(page, "This device was revoked").waitFor();
}

/** The bytes of JavaScript that came over the wire for the screen that is open. */
export function scriptBytes(page) {
  return page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.endsWith(".js"))
      .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
  );
}
