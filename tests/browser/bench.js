// The benchmarks' steps. They time the page from inside, so that no call from outside is in a figure.

const SLOW_LINK = { offline: false, latency: 150, downloadThroughput: 250_000, uploadThroughput: 250_000 };
/** The page has settled once it has fetched nothing for this long. */
const QUIET_MILLIS = 250;
const PATIENCE_MILLIS = 120_000;

/** In the page. `drawn` gives the first element that matches, has `text` and has loaded, after the frame with it. */
function watch(patience) {
  performance.setResourceTimingBufferSize(100_000);
  globalThis.drawn = (selector, text = "") =>
    new Promise((done, fail) => {
      const deadline = performance.now() + patience;
      const isReady = (it) => it.textContent.includes(text) && it.naturalWidth !== 0;
      requestAnimationFrame(function look() {
        const element = [...document.querySelectorAll(selector)].find(isReady);
        if (element) setTimeout(() => done({ element, at: performance.now() }));
        else if (performance.now() > deadline) fail(new Error(`No ${selector} with "${text}" was drawn.`));
        else requestAnimationFrame(look);
      });
    });
  globalThis.fetched = () =>
    performance.getEntriesByType("resource").filter(({ name }) => /\/api\/(views|blobs)\//.test(name));
}

let devTools, origin, authorization;

/** Once, on a paired page. */
export async function startTiming(page) {
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.addInitScript(watch, PATIENCE_MILLIS);
  const [stream] = await Promise.all([page.waitForRequest(/\/api\/changes/), page.reload()]);
  [origin, authorization] = [new URL(page.url()).origin, stream.headers().authorization];
  devTools = await page.context().newCDPSession(page);
}

async function throttled(work) {
  await devTools.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  const result = await work();
  await devTools.send("Emulation.setCPUThrottlingRate", { rate: 1 });
  return result;
}

export async function closeApp(page) {
  await page.goto("about:blank");
}

/** Opens the app, and waits for its replica to catch up. */
export async function openApp(page) {
  await page.goto(`${origin}/#/goals`);
  await page.evaluate(() => globalThis.drawn("main", "synced just now").then(() => null));
  const asked = await page.evaluate(() => performance.now());
  await page.waitForFunction(
    (asked) => performance.now() > Math.max(asked, ...globalThis.fetched().map((it) => it.responseEnd)) + 500,
    asked,
  );
}

/** From the navigation to the inbox's Review button. */
export async function timeLaunch(page) {
  await closeApp(page);
  return throttled(async () => {
    await page.goto(`${origin}/#/`, { waitUntil: "commit" });
    return page.evaluate(async () => (await globalThis.drawn("main .dock a")).at);
  });
}

/** Other work on the machine does not change this figure, as it does the others. It counts from the navigation. */
export async function timeLaunchWork(page) {
  await devTools.send("Performance.enable");
  await page.reload({ waitUntil: "commit" });
  await page.evaluate(() => globalThis.drawn("main .dock a").then(() => null));
  const { metrics } = await devTools.send("Performance.getMetrics");
  await devTools.send("Performance.disable");
  return metrics.find(({ name }) => name === "ThreadTime").value * 1000;
}

/** Goes to `hash` and waits for each `[selector, text]` in turn. All but the last are tapped. */
export async function timeVisit(page, hash, ...targets) {
  await page.evaluate(async (hash) => {
    location.hash = hash === "#/new" ? "#/goals" : "#/new";
    await globalThis.drawn("main h1", hash === "#/new" ? "Goals" : "New spec");
  }, hash);
  const visit = async ([hash, targets]) => {
    const start = performance.now();
    location.hash = hash;
    for (const target of targets.slice(0, -1)) (await globalThis.drawn(...target)).element.click();
    return (await globalThis.drawn(...targets.at(-1))).at - start;
  };
  return throttled(() => page.evaluate(visit, [hash, targets]));
}

/** The elements that there are, and the bytes of views and blobs since the app was opened. */
export async function weigh(page) {
  const count = () => page.evaluate(() => globalThis.fetched().length);
  for (let before; before !== (before = await count());) await page.waitForTimeout(QUIET_MILLIS);
  return page.evaluate(() => [
    document.querySelectorAll("*").length,
    globalThis.fetched().reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
  ]);
}

/** One route of the API, called as this device. */
export async function timeRoute(_, path) {
  const start = performance.now();
  const response = await fetch(`${origin}/api/${path}`, { headers: { authorization } });
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`${path} gives ${response.status}.`);
  return performance.now() - start;
}

export async function awaitLink(page, text) {
  await page.evaluate((text) => void (globalThis.seen = globalThis.drawn("main a", text)), text);
}

/** When the link of `awaitLink` was drawn, by the system's clock. */
export const linkSeenAt = (page) =>
  page.evaluate(async () => (await globalThis.seen).at - performance.now() + Date.now());

/**
 * On a new device, which has neither the card nor its pictures: the times to its text and to its picture, and the
 * requests that waited for one another up to that picture.
 */
export async function timeColdCard(paired, link, hash) {
  const context = await paired.context().browser().newContext({ viewport: paired.viewportSize() });
  await context.addInitScript(watch, PATIENCE_MILLIS);
  const page = await context.newPage();
  await page.goto(link);
  await page.getByText("synced just now").waitFor();
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const network = await context.newCDPSession(page);
  await network.send("Network.enable");
  await network.send("Network.emulateNetworkConditions", SLOW_LINK);
  const figures = await page.evaluate(async (hash) => {
    const start = performance.now();
    location.hash = hash;
    const ends = await Promise.all([globalThis.drawn("main li", "passes now"), globalThis.drawn("main img")]);
    let [trips, free] = [0, start];
    for (const { startTime, responseEnd } of globalThis.fetched())
      if (startTime >= free && responseEnd <= ends[1].at) [trips, free] = [trips + 1, responseEnd];
    return [...ends.map(({ at }) => at - start), trips];
  }, hash);
  await context.close();
  return figures;
}
