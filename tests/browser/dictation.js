// What the owner does with the microphone.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { button, click, countStored, reload } from "./page.js";
import { inspect } from "./screens.js";

const box = (page) => page.getByRole("textbox").first();

const untilRecorded = (page, seconds) =>
  page.waitForFunction((seconds) => {
    const [minutes, rest] = document.querySelector("[role=timer]")?.textContent.split(":") ?? [];
    return 60 * minutes + Number(rest) >= seconds;
  }, seconds);

export async function untilNoSoundIsStored(page) {
  while ((await countStored(page, "sound")) > 0)
    await page.evaluate(() => new Promise(requestAnimationFrame));
}

/** Lets go once these words have been heard for good, which is while the owner still speaks. */
export async function holdToTalk(page, words) {
  await button(page, "Dictate").hover();
  await page.mouse.down();
  await page.getByRole("log", { name: "Transcript" }).waitFor();
  await page.waitForFunction(
    (words) => document.querySelector("[role=log]").firstChild.nodeValue?.toLowerCase().includes(words),
    words,
  );
  // The meter moves.
  await page.waitForFunction(() =>
    /V[1-9]/.test(document.querySelector(".levels path:last-child").getAttribute("d")),
  );
  assert.ok(await button(page, "Make a plan").isDisabled());
  if (process.env.CROSSING_SCREENS) await inspect(page);
  await page.mouse.up();
  await button(page, "Dictate").waitFor();
}

export async function addToText(page, heard, more) {
  await page.locator("button.primary:enabled").waitFor();
  const text = await box(page).inputValue();
  assert.match(text, new RegExp(heard, "i"));
  await box(page).fill(text + more);
}

/** Saves the open feature under a new title, and presses Go. */
export async function retitle(page, title) {
  const sheet = page.getByRole("dialog", { name: "Edit feature" });
  await button(sheet, "Dictate").first().waitFor();
  if (process.env.CROSSING_SCREENS) await inspect(page);
  await sheet.getByRole("textbox", { name: "Title", exact: true }).fill(title);
  await click(button(sheet, "Save"));
  await sheet.waitFor({ state: "detached" });
  await button(page, `Edit ${title}`).waitFor();
  await click(button(page, "Go"));
}

export async function discardTake(page) {
  await click(button(page, "Discard"));
  await click(button(page.getByRole("alertdialog"), "Discard"));
  await untilNoSoundIsStored(page);
}

/** As a call does. The next try is then refused, as by a phone's settings. */
export async function loseMicrophone(page) {
  await page.evaluate(() => {
    const { mediaDevices } = navigator;
    const open = mediaDevices.getUserMedia.bind(mediaDevices);
    mediaDevices.getUserMedia = async (wanted) => {
      if (window.stream) throw new DOMException("", "NotAllowedError");
      return (window.stream = await open(wanted));
    };
  });
  await click(button(page, "Dictate"));
  await untilRecorded(page, 1);
  await page.evaluate(() => window.stream.getTracks()[0].dispatchEvent(new Event("mute")));
  await page.getByRole("alert").getByText("Something else took the microphone").waitFor();
  await click(button(page, "Dictate"));
  await page.getByRole("alert").getByText("may not use the microphone").waitFor();
}

export async function speakFor(page, seconds) {
  await button(page, "Dictate").press("Enter");
  await untilRecorded(page, seconds);
}

/** A busy machine drops pieces of what the microphone hears. Inside the page's own audio graph, the clip stays whole. */
async function sayClipWhole(page) {
  const clip = await readFile(new URL("../speech/spec.wav", import.meta.url), "base64");
  await page.evaluate(async (clip) => {
    const bytes = Uint8Array.from(atob(clip), (byte) => byte.charCodeAt(0));
    const buffer = await new OfflineAudioContext(1, 1, 48_000).decodeAudioData(bytes.buffer);
    AudioContext.prototype.createMediaStreamSource = function () {
      const source = new AudioBufferSourceNode(this, { buffer, loop: true });
      // Once it has been connected.
      queueMicrotask(() => source.start());
      return source;
    };
  }, clip);
}

/** The take is never stopped. */
export async function speakUntilThePageDies(page, typed, seconds) {
  await sayClipWhole(page);
  await box(page).fill(typed);
  await speakFor(page, seconds);
  const next = await page.context().newPage();
  const address = page.url();
  await page.close();
  await next.goto(address);
}

/** It has landed while another screen was open. */
export async function readLandedDraft(page) {
  await untilNoSoundIsStored(page);
  await reload(page);
  await click(page.getByRole("link", { name: "New spec" }));
  return box(page).inputValue();
}
