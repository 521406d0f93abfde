// The web shell's service worker. It keeps the app's own files and shows pushes, and never sees a view.
// The build puts FILES and VERSION above this text, so a new app is a new worker.

/* global FILES, VERSION */

const options = { ignoreVary: true, ignoreSearch: true };

async function install() {
  // All of one version, or the old worker stays.
  await (await caches.open(VERSION)).addAll(FILES);
  await self.skipWaiting();
}

/** The version before stays, since a page that is still open may ask for its chunks. */
async function activate() {
  const older = (await caches.keys()).filter((name) => name !== VERSION);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(request) {
  const kept = await caches.match(request, { ...options, cacheName: VERSION });
  return kept ?? (await caches.match(request, options)) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (FILES.includes(pathname) || pathname.startsWith("/assets/")) event.respondWith(answer(event.request));
});

/** Safari withdraws the permission after a push that shows nothing, so every push shows. */
async function show({ title, body, topic, notice, badge, standing }) {
  // First, so that the list is not read while this one is on its way to the screen.
  for (const shown of await self.registration.getNotifications())
    if (shown.data && shown.data !== notice && !standing.includes(Number(shown.tag))) shown.close();
  await self.registration.showNotification(title, {
    body,
    tag: String(topic),
    renotify: true,
    icon: "/icon-192.png",
    data: notice,
  });
  await navigator.setAppBadge?.(badge);
}

async function open(notification) {
  notification.close();
  const address = notification.data ? `#/notice/${notification.data}` : "#/";
  // A page that was loading when this worker took over, or was reloaded past it, is the app all the same.
  const [page] = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  page?.postMessage(address);
  await (page ? page.focus() : self.clients.openWindow(`/${address}`));
}

self.addEventListener("push", (event) => event.waitUntil(show(event.data.json())));
self.addEventListener("notificationclick", (event) => event.waitUntil(open(event.notification)));
