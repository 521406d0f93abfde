// Steps on a goal that runs until a condition.

import assert from "node:assert/strict";

/** The base and the rounds that were kept climb from left to right. */
export async function seePlot(page, name, count) {
  const plot = page.getByRole("img", { name });
  await plot.waitFor();
  const tops = await plot
    .locator(".kept")
    .evaluateAll((dots) => dots.map((dot) => dot.getBoundingClientRect().y));
  assert.equal(new Set(tops).size, count);
  assert.deepEqual(
    tops,
    tops.toSorted((a, b) => b - a),
  );
}
