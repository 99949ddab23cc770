// Passes requests to the site's modules, each in a worker that is kept until it crashes.

/** @type {Map<string, Worker>} */
const workers = new Map();

/**
 * @param {Worker} worker
 * @param {unknown} message
 * @returns {Promise<string | { Ok?: unknown, Err?: string }>} A string tells of a crash.
 */
function ask(worker, message) {
  return new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.postMessage(message);
  });
}

/** @param {string} module */
async function start(module) {
  const worker = new Worker("worker.js");
  const glue = await (await fetch(`${module}.js`)).text();
  await ask(worker, { start: [[glue, await WebAssembly.compileStreaming(fetch(`${module}_bg.wasm`))]] });
  workers.set(module, worker);
  return worker;
}

/**
 * @param {string} _key
 * @param {unknown} value
 */
function inJson(_key, value) {
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  return value instanceof Uint8Array ? [...value] : value;
}

/**
 * Gives a list of the replies, or the first error, as a `Result` in JSON.
 * @param {string} module
 * @param {string} requests A list in JSON.
 */
export async function relay(module, requests) {
  const worker = workers.get(module) ?? (await start(module));
  const replies = [];
  for (const request of JSON.parse(requests)) {
    const reply = await ask(worker, { instance: 0, request });
    if (typeof reply === "string") {
      workers.delete(module);
      return JSON.stringify({ Err: reply });
    }
    if (reply.Err !== undefined) return JSON.stringify(reply);
    replies.push(reply.Ok);
  }
  return JSON.stringify({ Ok: replies }, inJson);
}
