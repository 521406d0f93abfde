// Steps on builds.

import { click } from "./page.js";

/** Opens the preview of the build whose row has this name, and closes its tab again. */
export async function openBuild(page, name) {
  const opened = page.context().waitForEvent("page");
  await click(page.getByRole("group", { name }).getByRole("button").first());
  const tab = await opened;
  await tab.waitForURL(/^http/);
  await tab.close();
}
