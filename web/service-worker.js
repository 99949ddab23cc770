// Adds the isolation headers that a static host may lack, and answers from the cache when offline.
// Files are asked for by their SHA-256, so it needs to know nothing about deployments.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const HOME = worker.registration.scope;

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && event.request.url.startsWith(HOME)) {
    event.respondWith(answer(event.request).then(isolated));
  }
});

/** @param {Request} request */
async function answer(request) {
  const { origin, pathname, search } = new URL(request.url);
  if (/^\?[0-9a-f]{64}$/.test(search)) return (await cached(request.url)) ?? verified(request.url, search.slice(1));
  try {
    const response = await fetch(request);
    // ONNX Runtime asks for its own files, without digests.
    const isRuntime = response.ok && request.url.startsWith(`${HOME}onnxruntime/`);
    if (isRuntime && !(await cached(request.url))) await keep(request.url, response);
    return response;
  } catch (error) {
    const copy = await cached((origin + pathname).replace(/index\.html$/, ""));
    if (!copy) throw error;
    return copy;
  }
}

/** @param {string} url */
function cached(url) {
  return caches.match(url, { cacheName: HOME, ignoreVary: true }).catch(() => undefined);
}

/**
 * @param {string} url
 * @param {string} digest
 */
async function verified(url, digest) {
  const response = await fetch(url, { cache: "no-cache" });
  if (!response.ok) return response;
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", await response.clone().arrayBuffer()));
  if (Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("") !== digest) {
    return new Response("This file is truncated or from another deployment.", { status: 409 });
  }
  await keep(url, response);
  return response;
}

/**
 * A full cache costs only the offline copy.
 * @param {string} url
 * @param {Response} response
 */
function keep(url, response) {
  return caches.open(HOME).then((cache) => cache.put(url, response.clone())).catch(() => {});
}

/** @param {Response} response */
function isolated(response) {
  if (response.type === "opaqueredirect") return response;
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status: response.status, statusText: response.statusText, headers });
}
