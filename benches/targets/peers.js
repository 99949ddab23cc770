// Times one task of a worker module without tensormark's schedule.

/** @typedef {(request: object) => Promise<number>} Ask */

/** @param {string} engine */
async function wasmOf(engine) {
  return new Uint8Array(await (await fetch(`${engine}_bg.wasm`)).arrayBuffer());
}

/**
 * @param {number} slot
 * @param {number} calls
 * @param {number} stack_words
 */
function batch(slot, calls, stack_words) {
  return { Time: { slot, lead_in: 0, calls, part: "Whole", stack_words, tick_ns: 0 } };
}

/**
 * Nanoseconds per call in long loops after a long warm-up, averaged over memory layouts.
 * @param {string} engine
 * @param {object} task
 * @param {number} roughNs
 */
export async function bareLoop(engine, task, roughNs) {
  const [glue, calls] = [await (await fetch(`${engine}.js`)).text(), Math.ceil(15e6 / roughNs)];
  /** @type {number[]} */
  const times = [];
  const worker = new Worker("worker.js");
  /** @type {Ask} */
  const send = (message) =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data.Ok);
      worker.postMessage(message);
    });
  /** @type {Ask} */
  const ask = (request) => send({ instance: 0, request });
  await send({ start: [[glue, await WebAssembly.compile(await wasmOf(engine))]] });
  const warmUntil = performance.now() + 700;
  while (times.length < 16) {
    await ask({ Load: { slot: 0, task } });
    await ask({ Vary: { slot: 0 } });
    const ns = await ask(batch(0, calls, times.length));
    if (performance.now() > warmUntil) times.push(ns / calls);
  }
  worker.terminate();
  times.sort((a, b) => a - b);
  const middle = times.slice(times.length / 4, -times.length / 4);
  return middle.reduce((sum, ns) => sum + ns) / middle.length;
}

/**
 * Starts a module on this thread, so that a call costs no message.
 * @param {string} engine
 * @returns {Promise<Ask>}
 */
async function startHere(engine) {
  /** @type {(event: { data: object }) => void} */
  let listener;
  /** @type {(ns: number) => void} */
  let reply = () => {};
  const glue = await (await fetch(`${engine}.js`)).text();
  const start = new Function("addEventListener", "postMessage", `${glue}; return wasm_bindgen`)(
    (/** @type {string} */ _, /** @type {typeof listener} */ added) => (listener = added),
    (/** @type {{ Ok: number }} */ message) => reply(message.Ok),
  );
  await start({ module_or_path: await wasmOf(engine) });
  return (data) =>
    new Promise((resolve) => {
      reply = resolve;
      listener({ data });
    });
}

/**
 * The same task twice, with tinybench's defaults.
 * @param {string} engine
 * @param {object} task
 */
export async function tinybench(engine, task) {
  const served = "./tinybench.js";
  /** @type {typeof import("tinybench")} */
  const { Bench } = await import(served);
  const [ask, bench] = [await startHere(engine), new Bench()];
  for (const slot of [0, 1]) {
    await ask({ Load: { slot, task } });
    bench.add(`${slot}`, async () => void (await ask(batch(slot, 1, 0))));
  }
  const start = performance.now();
  const [a, b] = (await bench.run()).map(({ result }) => {
    if (result.state !== "completed") throw new Error(`tinybench ended as ${result.state}`);
    return result.latency;
  });
  return { seconds: (performance.now() - start) / 1e3, disjoint: Math.abs(a.mean - b.mean) > a.moe + b.moe };
}
