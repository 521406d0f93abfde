// What the owner does on a card that is far larger than a screen.

import assert from "node:assert/strict";

/** The output with these words shows its end. */
export async function seeEndOfOutput(page, words) {
  const box = await page.getByRole("main").locator("pre", { hasText: words }).first().elementHandle();
  await box.scrollIntoViewIfNeeded();
  const hidden = await box.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
  assert.ok(hidden < 2, `${hidden} px of its end are hidden`);
}

export async function seeInSight(page, words) {
  const element = await page.getByText(words).elementHandle();
  await page.waitForFunction((element) => element.getBoundingClientRect().bottom < innerHeight, element);
}

export const countElements = (page) => page.evaluate(() => document.querySelectorAll("*").length);

/** The digests that the page has fetched, once it has all of these. */
export async function fetchedBlobs(page, digests) {
  const fetched = await page.waitForFunction((digests) => {
    const all = performance
      .getEntriesByType("resource")
      .flatMap(({ name }) => name.split("/blobs/")[1] ?? []);
    return digests.every((digest) => all.includes(digest)) && all;
  }, digests);
  return fetched.jsonValue();
}
