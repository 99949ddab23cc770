// A file rather than Trunk's inline script, which the Content-Security-Policy would refuse.

const listing = document.getElementById("site-files")?.textContent ?? "{}";
/** @type {Record<string, string>} */
const digests = JSON.parse(listing);
/** @param {string} file */
const urlOf = (file) => `./${file}?${digests[file]}`;

async function boot() {
  const mayBeJob = location.hash.startsWith("#job=");
  // The CLI sends the isolation headers itself, and its browser profile lasts for one run.
  const keepsCopy = "serviceWorker" in navigator && !mayBeJob;
  /** @type {typeof import("./offline.js") | undefined} */
  const offline = keepsCopy ? await import(urlOf("offline.js")) : undefined;
  await offline?.seekIsolation();

  /** @type {{ default: (options: { module_or_path: string }) => Promise<unknown> }} */
  const glue = await import(urlOf("page.js"));
  await glue.default({ module_or_path: urlOf("page_bg.wasm") });
  offline?.keepCopy(listing).catch((error) => console.warn("No offline copy was kept:", error));
}

boot().catch((error) => {
  document.getElementById("loading")?.replaceChildren(`tensormark could not start (${error}). Reload the page.`);
});
