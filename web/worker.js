// Starts any worker module from its glue code and wasm bytes, and reports its traps to the page.

/** @param {unknown} cause */
function crash(cause) {
  postMessage(String(cause));
}

addEventListener("error", (event) => {
  event.preventDefault();
  crash(event.error ?? event.message);
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  crash(event.reason);
});

addEventListener(
  "message",
  (/** @type {MessageEvent<[string, Uint8Array<ArrayBuffer>]>} */ { data: [glueUrl, wasm] }) => {
    importScripts(glueUrl);
    // @ts-expect-error The glue declares it.
    wasm_bindgen.initSync({ module: wasm });
  },
  { once: true },
);
