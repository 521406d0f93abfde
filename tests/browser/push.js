// Steps for notifications. The service worker is the real one. Only the subscription is a stand-in's, since a real one
// needs the browser maker's servers.

import assert from "node:assert/strict";
import { click } from "./page.js";

const ANDROID = "Mozilla/5.0 (Linux; Android 15) Chrome/140.0 Mobile";
const IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Safari/604.1";

/** From the next load on, this is an Android phone whose endpoint ends with the key that it subscribes with. */
export async function pretendToBeAndroid(page, { endpoint, p256dh, auth }) {
  await page.context().grantPermissions(["notifications"]);
  await page.addInitScript(
    ([userAgent, base, keys]) => {
      Object.defineProperty(navigator, "userAgent", { value: userAgent, configurable: true });
      const kept = () =>
        localStorage.endpoint && {
          endpoint: localStorage.endpoint,
          toJSON: () => ({ keys }),
          unsubscribe: async () => delete localStorage.endpoint,
        };
      PushManager.prototype.getSubscription = async () => kept() ?? null;
      PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
        localStorage.endpoint = base + applicationServerKey;
        return kept();
      };
    },
    [ANDROID, endpoint, { p256dh, auth }],
  );
}

/** As with Shift held. A load that is under way while the first worker takes over ends the same. */
export async function reloadPastTheWorker(page) {
  const session = await page.context().newCDPSession(page);
  await Promise.all([page.waitForEvent("load"), session.send("Page.reload", { ignoreCache: true })]);
  assert.equal(await page.evaluate(() => navigator.serviceWorker.controller), null);
}

export async function pretendToBeSafariInATab(page) {
  await page.addInitScript((userAgent) => {
    Object.defineProperty(navigator, "userAgent", { value: userAgent, configurable: true });
    delete window.PushManager;
  }, IPHONE);
  await page.reload();
}

let delivered;

/** Gives the bodies that show. Reading the list can lose one that is not yet on the screen, so it may push again. */
export async function deliverPush(page, data) {
  const session = await page.context().newCDPSession(page);
  const registered = new Promise((resolve) =>
    session.on(
      "ServiceWorker.workerRegistrationUpdated",
      ({ registrations: [first] }) => first && resolve(first),
    ),
  );
  await session.send("ServiceWorker.enable");
  const { registrationId, scopeURL } = await registered;
  const worker = page.context().serviceWorkers()[0] ?? (await page.context().waitForEvent("serviceworker"));
  for (let tries = 0; tries < 20 && !delivered?.length; tries++) {
    await worker.evaluate(() => {
      // The last thing that the worker does with a push.
      self.handled = new Promise((resolve) => (navigator.setAppBadge = async () => resolve()));
    });
    await session.send("ServiceWorker.deliverPushMessage", { origin: scopeURL, registrationId, data });
    delivered = await worker.evaluate(async () => {
      await self.handled;
      return (await self.registration.getNotifications()).map(({ body, data }) => ({ body, data }));
    });
  }
  return delivered.map(({ body }) => body);
}

export function notifications(page) {
  return page.evaluate(async () =>
    (await (await navigator.serviceWorker.ready).getNotifications()).map(({ body }) => body),
  );
}

/** Does what the system does for a tap, on a copy, so that the notification itself stays. */
export async function tapNotification(page) {
  const [worker] = page.context().serviceWorkers();
  await worker.evaluate((data) => {
    // Only a real tap may focus a window.
    self.WindowClient.prototype.focus = async () => {};
    const notification = { data, close() {} };
    self.dispatchEvent(Object.assign(new Event("notificationclick"), { notification, waitUntil() {} }));
  }, delivered[0].data);
}

export async function setTime(page, label, time) {
  await page.getByLabel(label, { exact: true }).fill(time);
  await page.getByLabel(label, { exact: true }).blur();
}

export async function flip(page, name) {
  await click(page.locator("label", { has: page.getByRole("switch", { name }) }));
}
