// The page's side of the service worker: starting it, and filling its cache.

const HOME = new URL("./", location.href).href;
const RELOADED = "tensormark.reloaded-for-isolation";
const PATIENCE_MS = 3000;
const IDLE_MS = 1000;
/** Large and optional, so it is cached only once it is used. */
const ON_DEMAND = "onnxruntime/";

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function takeControl() {
  await navigator.serviceWorker.register("service-worker.js");
  await navigator.serviceWorker.ready;
}

/** Where the host sends no isolation headers, reloads once under the service worker, which adds them. */
export async function seekIsolation() {
  try {
    // Unlike session storage, the history's state is reliable when isolation moves the page to another process.
    const hasTried = history.state === RELOADED;
    history.replaceState(null, "");
    if (crossOriginIsolated || hasTried) return;
    if (!(await Promise.race([takeControl().then(() => true), sleep(PATIENCE_MS)]))) return;
    history.replaceState(RELOADED, "");
    location.reload();
    // If the browser does not carry the reload out, the page must still start.
    await sleep(PATIENCE_MS);
  } catch {
    // The page works without isolation, and its reports say so.
  }
}

/**
 * Caches this deployment, one file at a time and never during a run. The page itself goes in last,
 * so the copy that opens offline is always whole.
 * @param {string} listing Each file's SHA-256, as JSON.
 */
export async function keepCopy(listing) {
  await sleep(IDLE_MS);
  await takeControl();
  const cache = await caches.open(HOME);
  const files = Object.entries(/** @type {Record<string, string>} */ (JSON.parse(listing)));
  for (const [file, digest] of files.filter(([file]) => !file.startsWith(ON_DEMAND))) {
    while (document.documentElement.dataset.busy === "true") await sleep(IDLE_MS);
    const bytes = (digest.match(/../g) ?? []).map((pair) => parseInt(pair, 16));
    const request = new Request(`${file}?${digest}`, { integrity: `sha256-${btoa(String.fromCharCode(...bytes))}` });
    if (!(await cache.match(request, { ignoreVary: true }))) await cache.add(request);
  }

  const page = await fetch(HOME, { cache: "no-cache" });
  if (!(await page.clone().text()).includes(listing)) return;
  const isUpdate = !(await (await cache.match(HOME, { ignoreVary: true }))?.text())?.includes(listing);
  await cache.put(HOME, page);
  const current = new Set([HOME, ...files.map(([file, digest]) => `${HOME}${file}?${digest}`)]);
  for (const request of await cache.keys()) {
    if (isUpdate && !current.has(request.url)) await cache.delete(request);
  }
  document.documentElement.dataset.offline = "ready";
}
