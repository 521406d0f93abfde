// Marking a screenshot up, by touch.

import assert from "node:assert/strict";
import { button, click, reload, touch } from "./page.js";
import { inspect } from "./screens.js";

/** Places are parts of the picture's width and height. One place is a tap. */
const mark = (page, places) =>
  touch(page, async () => {
    const box = await page.getByRole("application").boundingBox();
    return places.map(([x, y]) => [[box.x + x * box.width, box.y + y * box.height]]);
  });

/** From a card whose screenshot is 390×800. */
export async function markUpOffline(page, label, photo) {
  await click(button(page, "Send back"));
  await click(button(page, "Mark up"));
  const sheet = page.getByRole("dialog", { name: "Mark up" });
  await sheet.getByRole("application").waitFor();
  await inspect(page);
  // The code that draws has loaded, as the service worker would have kept it.
  await page.route("**/api/**", (route) => route.abort());

  const angles = Array.from({ length: 37 }, (_, step) => (step * Math.PI) / 18);
  await mark(
    page,
    angles.map((angle) => [0.5 + 0.2 * Math.cos(angle), 0.25 + 0.0975 * Math.sin(angle)]),
  );
  await click(button(sheet, "Arrow"));
  await mark(page, [
    [0.2, 0.5],
    [0.5, 0.5],
    [0.8, 0.5],
  ]);
  await mark(page, [[0.5, 0.9]]);
  await click(button(sheet, "Undo"));
  await click(button(sheet, "Label"));
  await mark(page, [[0.5, 0.7]]);
  await sheet.locator("input:focus").fill(label);
  await click(button(sheet, "Attach"));
  await sheet.waitFor({ state: "detached" });

  await page.getByLabel("Attach pictures").setInputFiles(photo);
  await button(page, "Remove photo.jpg").waitFor();
  await reload(page);
  await button(page, "Remove photo.jpg").waitFor();
  assert.equal(await page.getByRole("textbox", { name: "Your note" }).inputValue(), label);
  await inspect(page);
  await click(button(page, "Send back to the agent"));
  await page.getByRole("status").filter({ hasText: "The desktop is not answering" }).waitFor();
  await page.unroute("**/api/**");
}
