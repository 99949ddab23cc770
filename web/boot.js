// A file rather than Trunk's inline script, which the Content-Security-Policy would refuse.

const listing = document.getElementById("site-files")?.textContent ?? "{}";
/** @type {Record<string, string>} */
const digests = JSON.parse(listing);
/** @param {string} file */
const urlOf = (file) => `./${file}?${digests[file]}`;

async function boot() {
  // The CLI sends the isolation headers itself, and its browser profile lasts for one run.
  const keepsCopy = "serviceWorker" in navigator && !location.hash.startsWith("#job=");
  /** @type {typeof import("./offline.js") | undefined} */
  const offline = keepsCopy ? await import(urlOf("offline.js")) : undefined;
  await offline?.seekIsolation();

  /** @type {{ default: (options: { module_or_path: string }) => Promise<unknown> }} */
  const page = await import(urlOf("page.js"));
  await page.default({ module_or_path: urlOf("page_bg.wasm") });
  document.getElementById("loading")?.remove();
  offline?.keepCopy(listing).catch((error) => console.warn("No offline copy was kept:", error));
}

boot().catch((error) => {
  document.getElementById("loading")?.replaceChildren(`tensormark could not start (${error}). Reload the page.`);
});
