// Runs the web shell in Chromium: `node browser.mjs ORIGIN PROFILE CHROMIUM WHAT`, where WHAT is `screens`, or a
// cache budget for the transport with no screens.
// Reads a call a line, and writes a line for each answer and each update. At the end, it kills Chromium.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [origin, profile, executablePath, what] = process.argv.slice(2);
const browser = await chromium.launchPersistentContext(profile, {
  executablePath,
  viewport: { width: 390, height: 844 },
});
const page = browser.pages()[0];
const write = (message) => console.log(JSON.stringify(message));
await (what === "screens" ? page.goto(origin) : openTransport(Number(what)));

// So long that no click is given up after it has landed, and then made again.
page.setDefaultTimeout(180_000);
const ofThePage = {
  run: (script) => page.evaluate(`(() => { ${script} })()`),
  click: (xpath) => page.locator(`xpath=${xpath}`).first().click(),
  write: (xpath, text) => page.locator(`xpath=${xpath}`).first().fill(text),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [method, ...args] = JSON.parse(line);
  const answer = ofThePage[method]?.(...args).then(
    (value) => ({ Ok: value ?? null }),
    (error) => ({ Err: { code: "internal", message: String(error) } }),
  );
  write({ answer: await (answer ?? page.evaluate(callTransport, [method, ...args])) });
}

const session = await browser.browser().newBrowserCDPSession();
const { processInfo } = await session.send("SystemInfo.getProcessInfo");
const closed = new Promise((resolve) => browser.once("close", resolve));
// It leads a group, so the processes that write its storage die with it.
process.kill(-processInfo.find(({ type }) => type === "browser").id, "SIGKILL");
await closed;

async function buildTransport() {
  const ui = fileURLToPath(new URL("../../../ui/", import.meta.url));
  const { build } = await import(createRequire(ui).resolve("vite"));
  const [{ output }] = await build({
    root: ui,
    configFile: false,
    logLevel: "error",
    build: { write: false, lib: { entry: "src/transport/web/index.ts", formats: ["iife"], name: "web" } },
  });
  return output[0].code;
}

async function openTransport(cacheBytes) {
  const built = `${profile}/transport.js`;
  if (!existsSync(built)) writeFileSync(built, await buildTransport());
  await page.exposeFunction("write", write);
  // The page comes from here, so that it opens with the network down too.
  const body = `<script>${readFileSync(built)}</script>`;
  await page.route(`${origin}/blank`, (route) =>
    route.fulfill({ contentType: "text/html; charset=utf-8", body }),
  );
  await page.goto(`${origin}/blank`);
  await page.evaluate(async (cacheBytes) => {
    globalThis.transport = await globalThis.web.openWebTransport(cacheBytes);
    globalThis.transport.subscribe((updates) => globalThis.write({ updates }));
  }, cacheBytes);
}

async function callTransport([method, ...args]) {
  try {
    const result = await globalThis.transport[method](
      ...(method === "attach" ? [new Uint8Array(args[0])] : args),
    );
    return {
      Ok: result instanceof Blob ? [...new Uint8Array(await result.arrayBuffer())] : (result ?? null),
    };
  } catch (error) {
    return {
      Err: { code: typeof error.code === "string" ? error.code : "internal", message: String(error) },
    };
  }
}
