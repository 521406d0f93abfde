// Steps on a plan.

import { button, click } from "./page.js";

/** Taps a button of the sheet that is open or, without one, of the screen. */
export async function press(page, name) {
  const sheet = page.getByRole("dialog");
  await click(button((await sheet.count()) > 0 ? sheet : page, name));
}

/** Opens a feature's row, and taps one of its buttons. */
export async function changeFeature(page, title, name) {
  const changes = page.getByRole("group", { name: title, exact: true });
  if (!(await changes.isVisible())) await click(page.getByRole("main").getByText(title, { exact: true }));
  await click(button(changes, name));
}

export async function fillScenario(page, number, parts) {
  const scenario = page.getByRole("region", { name: `Scenario ${number}` });
  for (const [name, text] of Object.entries(parts)) await scenario.getByRole("textbox", { name }).fill(text);
}

export async function seeOrder(page, titles) {
  await page.waitForFunction(
    (titles) =>
      [...document.querySelectorAll(".plan summary .name")].map((it) => it.textContent).join() === titles,
    titles.join(),
  );
}

/** Waits until the plan follows these words, which then stand under the owner's first ones. */
export const seeSaid = (page, text) => page.locator(".sources").getByText(text).waitFor();

export const valueOf = (page, name) => page.getByRole("textbox", { name }).inputValue();

export const setOffline = (page, offline) => page.context().setOffline(offline);
