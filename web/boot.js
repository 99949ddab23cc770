// A file rather than Trunk's inline script, which the Content-Security-Policy would refuse.

/** @type {Record<string, string>} */
const digests = JSON.parse(document.getElementById("site-files")?.textContent ?? "{}");

/** @type {{ default: (options: { module_or_path: string }) => Promise<unknown> }} */
const page = await import(`./page.js?${digests["page.js"]}`);
await page.default({ module_or_path: `page_bg.wasm?${digests["page_bg.wasm"]}` });

export {};
