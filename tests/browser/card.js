// What the owner does on a card: fingers, keys, and looking closely.

import assert from "node:assert/strict";
import { button, click, heading, PHONE, resize, seePicture, touch, WINDOW } from "./page.js";

const onCard = (page, name) => heading(page, name).waitFor();

/** Each finger goes from one point to another. */
function slide(page, ...fingers) {
  const at = (part) => fingers.map(([x, y, toX, toY]) => [x + (toX - x) * part, y + (toY - y) * part]);
  return touch(page, () => [0, 0.25, 0.5, 0.75, 1].map(at));
}

export async function turnCards(page, first, second, third) {
  await onCard(page, first);
  // Neither a short swipe nor one down the card turns it, or the next would skip a card.
  await slide(page, [300, 200, 260, 200]);
  await slide(page, [300, 200, 200, 400]);
  await slide(page, [300, 200, 100, 210]);
  await onCard(page, second);
  await page.getByText("2 of 3", { exact: true }).waitFor();
  await page.keyboard.press("ArrowRight");
  await onCard(page, third);
  assert.ok(await button(page, "Next card").isDisabled());
  await click(button(page, "Previous card"));
  await onCard(page, second);
  await slide(page, [100, 200, 300, 200]);
  await onCard(page, first);
}

/**
 * Returns what the toast says after Undo on the next card. The hold and the toasts last seconds, so the time of day
 * stands still meanwhile, and the page itself taps and reads.
 */
export async function sendBackByKeyAndUndo(page, note) {
  await button(page, "Send back").waitFor();
  await page.evaluate(() => {
    const title = () => document.querySelector("main h1")?.textContent;
    const [judged, clock, time] = [title(), Date.now, Date.now()];
    const when = (find) =>
      new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          const found = find();
          if (!found) return;
          observer.disconnect();
          resolve(found);
        });
        observer.observe(document.body, { childList: true, subtree: true });
      });
    async function undo() {
      const control = await when(() => title() !== judged && document.querySelector(".toast button"));
      const told = when(() => document.querySelector(".toast p:not(:has(button))")?.textContent);
      setTimeout(() => control.click());
      return told.finally(() => (Date.now = clock));
    }
    Date.now = () => time;
    globalThis.undone = undo();
  });
  await page.keyboard.press("s");
  await page.getByRole("textbox", { name: "Your note" }).fill(note);
  await page.keyboard.press("Control+Enter");
  return page.evaluate(() => globalThis.undone);
}

export async function verifyByKey(page) {
  await page.getByRole("button", { name: "Verify", disabled: false }).waitFor();
  await page.keyboard.press("Control+Enter");
}

/** The line is in sight, coloured, and has the remark under it. Returns how many lines are drawn. */
export async function seeDiffLine(page, path, line, remark) {
  const diff = page.getByRole("group", { name: `Diff of ${path}` });
  const row = diff.locator(":focus").filter({ hasText: line }).filter({ hasText: remark });
  await row.locator("[class*=hljs-]").first().waitFor();
  const { y, height } = await row.boundingBox();
  assert.ok(y > 0 && y + height < page.viewportSize().height, `the line is at ${y}`);
  return diff.locator("p > code").count();
}

export async function seeSideBySide(page, path, old, now) {
  await resize(page, WINDOW);
  await click(button(page, "Side by side"));
  await page.getByRole("button", { name: "Side by side", pressed: true }).waitFor();
  const line = (text) => page.getByRole("group", { name: `Diff of ${path}` }).locator("p", { hasText: text });
  await line(now).waitFor();
  const [left, right] = await line(old)
    .or(line(now))
    .evaluateAll((lines) => lines.map((line) => line.getBoundingClientRect().toJSON()));
  assert.ok(left.top === right.top && left.right <= right.left);
  await resize(page, PHONE);
}

export async function seeSafeMarkdown(page, address) {
  const claim = page.getByRole("region", { name: "The agent’s claim" });
  await claim.getByRole("listitem").getByRole("strong").waitFor();
  const links = await claim.getByRole("link").evaluateAll((links) => links.map(({ href }) => href));
  assert.deepEqual(links, [address]);
  await claim.getByText(`the guide (${address})`).waitFor();
  assert.equal(await claim.locator("img").count(), 0);
}

export const isTicked = (page, name) => page.getByRole("checkbox", { name }).isChecked();

/** The files that the card lists. */
export async function listedFiles(page) {
  const files = page.getByRole("region", { name: /files? changed/ });
  await files.waitFor();
  return files.locator("summary .file-name").allTextContents();
}

/** Opens a card by its address. Returns what it asked the desktop for, in order, up to `last`. */
export async function requestsForCard(page, feature, last) {
  const asked = [];
  const note = (request) => asked.push(decodeURIComponent(request.url()).split("/api/")[1]);
  page.on("request", note);
  const done = page.waitForRequest((request) => request.url().endsWith(last));
  const link = await page.locator("a[href^='#/goal/']").first().getAttribute("href");
  await page.evaluate((hash) => (location.hash = hash), `#/feature/${link.split("/")[2]}/${feature}`);
  await done;
  page.off("request", note);
  return asked.filter((path) => /^(views|blobs)\b/.test(path));
}

export async function zoomAndSlide(page, name) {
  await click(page.getByRole("link", { name: `Open ${name} at full size` }));
  const viewer = page.getByRole("dialog");
  const after = viewer.getByRole("img", { name: `${name}, with the changes outlined` });
  const picture = await after.elementHandle();
  const widthIs = (width) =>
    page.waitForFunction(([image, width]) => image.width === width, [picture, width]);
  await widthIs(390);
  await slide(page, [170, 250, 120, 250], [220, 250, 270, 250]);
  await page.waitForFunction((image) => image.width > 600, picture);
  await after.dblclick();
  await widthIs(390);
  await click(button(viewer, "Zoom in"));
  await widthIs(780);
  await click(button(viewer, "Zoom out"));

  await click(button(viewer, "Slider"));
  await seePicture(page, `${name}, before`);
  const shownAt = (x) => page.evaluate((x) => document.elementFromPoint(x, 250).alt, x);
  await viewer.getByRole("slider").fill("25");
  assert.deepEqual([await shownAt(50), await shownAt(150)], [`${name}, before`, `${name}, after`]);
  await viewer.getByRole("slider").fill("75");
  assert.equal(await shownAt(150), `${name}, before`);
}
