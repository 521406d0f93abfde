// Plays the owner in Chromium, at a phone's size: `node run.js CHROMIUM`.
// Reads one step of steps.js a line, as `[name, ...arguments]`, and answers each with a line of JSON.

import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { PHONE, watchClicks } from "./page.js";
import * as steps from "./steps.js";

const microphone = [
  "--use-fake-ui-for-media-stream",
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-audio-capture=${fileURLToPath(new URL("../speech/spec.wav", import.meta.url))}`,
];
const browser = await chromium.launch({ executablePath: process.argv[2], args: microphone });
const context = await browser.newContext({
  viewport: PHONE,
  locale: "en-US",
  hasTouch: true,
});
// Far longer than anything takes, so that only a hang reaches it.
context.setDefaultTimeout(180_000);
await context.addInitScript(watchClicks);

/** That limit does not hold for what is awaited inside a page or a worker. */
async function hang() {
  await setTimeout(240_000, undefined, { ref: false });
  throw new Error("The step hangs.");
}

// No step may throw in the page, break its content security policy, or open an alert.
const faults = [];
context.on("weberror", (error) => faults.push(String(error.error())));
context.on(
  "console",
  (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()),
);
context.on("dialog", (dialog) => (faults.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
await context.newPage();

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...rest] = JSON.parse(line);
  const page = context.pages().at(-1);
  try {
    const value = await Promise.race([steps[name](page, ...rest), hang()]);
    if (faults.length > 0) throw new Error(faults.join("\n"));
    console.log(JSON.stringify({ Ok: value ?? null }));
  } catch (error) {
    console.log(JSON.stringify({ Err: `${error.stack}\n\n${await page.locator("body").ariaSnapshot()}` }));
  }
}
await browser.close();
