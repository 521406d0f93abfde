// What all steps share. Elements are found by role and name, as a screen reader finds them.

export const PHONE = { width: 390, height: 844 };
export const WINDOW = { width: 1280, height: 800 };
/** Further than this, in pixels, a finger is no longer pressing. */
const SLOP = 20;

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const heading = (page, name) => page.getByRole("heading", { level: 1, name, exact: true });
export const saying = (scope, role, text) => scope.getByRole(role).filter({ hasText: text }).first();

export const untilLoaded = (scope) =>
  scope.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });

/** From then on, the app and each of its chunks load with no desktop. */
export const untilKeptOffline = (page) =>
  page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");

/** In every page. `pressed` is the control that the mouse came down on, until that has had its click. */
export function watchClicks() {
  const onPress = ({ target }) =>
    (globalThis.pressed = target.closest("a, button, label, summary") ?? target);
  const onHit = ({ target }) => globalThis.pressed?.contains(target) && delete globalThis.pressed;
  addEventListener("pointerdown", (event) => event.pointerType === "mouse" && onPress(event), true);
  addEventListener("click", onHit, true);
  // The microphone acts on the press.
  addEventListener("gotpointercapture", onHit, true);
}

/** A control that news moves between the press and the release gets no click. Only then is it clicked again. */
export async function click(control) {
  do await control.click();
  while (await control.page().evaluate(() => "pressed" in globalThis));
}

/** A touch as a real screen reports it. `moments()` is asked once nothing slides, and each has an `[x, y]` a finger. */
export async function touch(page, moments) {
  await page.evaluate(async () => {
    const ending = document.getAnimations().filter((it) => it.effect.getTiming().iterations < Infinity);
    await Promise.allSettled(ending.map((it) => it.finished));
    await new Promise(requestAnimationFrame);
  });
  const screen = await page.context().newCDPSession(page);
  const send = (type, fingers) =>
    screen.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: fingers.map(([x, y], id) => ({ id, x, y })),
    });
  const [start, ...moves] = await moments();
  const hasLeft = ([[x, y]]) => Math.hypot(x - start[0][0], y - start[0][1]) > SLOP;
  // No answer is awaited until the finger has moved off, or a slow one would make it a long press.
  const sent = [send("touchStart", start)];
  for (const [index, fingers] of moves.entries()) {
    sent.push(send("touchMove", fingers));
    if (moves.slice(0, index + 1).some(hasLeft)) await Promise.all(sent);
  }
  await Promise.all([...sent, send("touchEnd", [])]);
  await screen.detach();
}

export async function resize(page, size) {
  await page.setViewportSize(size);
  await page.waitForFunction(
    (wide) => !document.querySelector(".app") || wide === Boolean(document.querySelector(".sidebar")),
    size === WINDOW,
  );
}

/** How many records one of the app's stores has. It answers after every write that was begun before. */
export const countStored = (page, store) =>
  page.evaluate(
    (store) =>
      new Promise((resolve) => {
        indexedDB.open("crossing").onsuccess = ({ target: { result: database } }) => {
          database.transaction(store).objectStore(store).count().onsuccess = ({ target }) =>
            resolve(target.result);
          database.close();
        };
      }),
    store,
  );

/** A draft that still waits for a slow disk would end with its page. */
export async function reload(page) {
  await countStored(page, "drafts");
  await page.reload();
}

export async function seePicture(page, name) {
  await page.getByRole("img", { name }).waitFor();
  await page.waitForFunction(
    (name) => [...document.images].some(({ alt, naturalWidth }) => alt.includes(name) && naturalWidth > 0),
    name,
  );
}
