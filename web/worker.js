// Holds instances of worker modules on one thread, passes requests to them, and reports their traps to the page.
//
// The page sends one message at a time: `{ start }` first, then `{ instance, request }` or `{ batches }`.
// Each is answered with a `Result`, or with a string if the thread cannot go on.

/** @typedef {{ Ok?: unknown, Err?: string } | string} Reply */
/** @typedef {(event: { data: unknown }) => void} Listener */
/** @typedef {{ start: [string, WebAssembly.Module][] }} Start */
/** @typedef {{ instance: number, request: unknown }} Ask */
/** @typedef {{ batches: Ask[] }} Batches */

/** As the protocol crate has it. */
const MESSAGE_LOST = "a message was lost: ";

/** @type {Listener[][]} */
const instances = [];
/** @type {(reply: Reply) => void} */
let onReply = () => {};

/**
 * The first reply counts: the trap that follows a panic says nothing.
 * @param {() => void} prompt
 * @returns {Promise<Reply>}
 */
function replyTo(prompt) {
  return new Promise((resolve) => {
    onReply = resolve;
    prompt();
  }).catch(String);
}

/**
 * A glue script can run only once in a scope, so each gets a scope, and a port, of its own.
 * @param {string} glue
 * @param {WebAssembly.Module} module
 */
function instantiate(glue, module) {
  const source = ["self.glue = (postMessage, addEventListener) => {", glue, "\n;return wasm_bindgen; };"];
  const url = URL.createObjectURL(new Blob(source, { type: "text/javascript" }));
  importScripts(url);
  URL.revokeObjectURL(url);
  const post = (/** @type {Reply} */ reply) => onReply(reply);
  const place = instances.push([]) - 1;
  const listen = (/** @type {string} */ _, /** @type {Listener} */ listener) => instances[place].push(listener);
  Reflect.get(self, "glue")(post, listen).initSync({ module });
}

/** @param {Start} message */
async function start({ start: modules }) {
  const infos = [];
  for (const [glue, module] of modules) {
    const info = await replyTo(() => instantiate(glue, module));
    if (typeof info === "string") return info;
    infos.push(info);
  }
  return { Ok: infos };
}

/** @param {Ask} message */
function ask({ instance, request }) {
  return replyTo(() => instances[instance].forEach((listener) => listener({ data: request })));
}

/**
 * With no message between batches, rivals meet the same core in the same state.
 * @param {Batches} message
 */
async function time({ batches }) {
  const times = [];
  for (const batch of batches) {
    const reply = await ask(batch);
    if (typeof reply === "string") return { Ok: { times, crash: reply } };
    if (reply.Err !== undefined) return { Ok: { times, error: reply.Err } };
    times.push(reply.Ok);
  }
  return { Ok: { times } };
}

addEventListener("error", (event) => {
  event.preventDefault();
  onReply(String(event.error ?? event.message));
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  onReply(String(event.reason));
});
addEventListener("messageerror", () => postMessage(`${MESSAGE_LOST}the browser could not copy it`));
addEventListener("message", async (/** @type {MessageEvent<Start | Ask | Batches>} */ { data }) => {
  const reply = await ("start" in data ? start(data) : "batches" in data ? time(data) : ask(data));
  try {
    postMessage(reply);
  } catch (error) {
    postMessage(`${MESSAGE_LOST}${error}`);
  }
});
