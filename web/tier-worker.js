// Tells whether the browser optimizes WebAssembly, which it does not while a debugger is attached.
//
// It races a loop against a twin that also divides and drops the results. An optimizing compiler removes
// those divisions and a first tier does not. Only the ratio counts, so a slow machine changes nothing.

const DIVISIONS = 256;
/** The twin is as quick as the loop when optimized, and tens of times slower when not. */
const SLOWEST_OPTIMIZED = 10;
const STEPS_PER_CALL = 200;
const SPAN_MS = 0.1;
const LEAST_TRIES = 3;
/** Before code that was optimized is taken to have lost that. */
const MOST_TRIES = 12;
const WARM_UP_CALLS = 50;
/** Patience is counted in rounds and not in time, so it stretches on a busy machine as the compiler does. */
const PATIENT_ROUNDS = 300;
const BRIEF_ROUNDS = 12;
const REST_MS = 10;

/** @typedef {Record<"plain" | "twin", (steps: number, sum: number) => number>} Loops */

/**
 * Bytes after their count, which is in LEB128 and under 2^14.
 * @param {number[]} bytes
 */
const sized = (bytes) => [0x80 | (bytes.length & 0x7f), bytes.length >> 7, ...bytes];

/** @returns {Loops} */
function compile() {
  const [LOOP, END, BR_IF, DROP, GET, SET, TEE] = [0x03, 0x0b, 0x0d, 0x1a, 0x20, 0x21, 0x22];
  const [I32_CONST, I32_SUB, F64_ADD, F64_DIV, NO_RESULT, I32, F64] = [0x41, 0x6b, 0xa0, 0xa3, 0x40, 0x7f, 0x7c];
  const body = (/** @type {number} */ divisions) =>
    sized([
      ...[0, LOOP, NO_RESULT],
      ...Array.from({ length: divisions }, () => [GET, 1, GET, 1, F64_DIV, DROP]).flat(),
      ...[GET, 1, GET, 1, F64_ADD, SET, 1],
      ...[GET, 0, I32_CONST, 1, I32_SUB, TEE, 0, BR_IF, 0, END],
      ...[GET, 1, END],
    ]);
  const name = (/** @type {string} */ text) => sized([...new TextEncoder().encode(text)]);
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, ...sized([1, 0x60, 2, I32, F64, 1, F64])];
  const functions = [3, ...sized([2, 0, 0])];
  const exports = [7, ...sized([2, ...name("plain"), 0, 0, ...name("twin"), 0, 1])];
  const code = [10, ...sized([2, ...body(0), ...body(DIVISIONS)])];
  const bytes = new Uint8Array([header, types, functions, exports, code].flat());
  return /** @type {Loops} */ (new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports);
}

/**
 * Calls per millisecond, counted from one tick of the clock to a later one, however coarse they are.
 * @param {Loops["plain"]} loop
 */
function rate(loop) {
  const before = performance.now();
  let start = before;
  while (start === before) start = performance.now();
  let [calls, elapsed] = [0, 0];
  for (; elapsed < SPAN_MS; elapsed = performance.now() - start, calls++) loop(STEPS_PER_CALL, 1);
  return calls / elapsed;
}

/**
 * Compares each loop's best try, since other work only ever slows one.
 * @param {Loops} loops
 * @param {number} mostTries
 */
function isOptimized({ plain, twin }, mostTries) {
  let [plainRate, twinRate] = [0, 0];
  for (let tries = 1; tries <= mostTries; tries++) {
    plainRate = Math.max(plainRate, rate(plain));
    twinRate = Math.max(twinRate, rate(twin));
    if (tries >= LEAST_TRIES && twinRate * SLOWEST_OPTIMIZED > plainRate) return true;
  }
  return false;
}

/**
 * Keeps the loops hot, with rests for the compiler, and resolves to whether they got optimized.
 * @param {Loops} loops
 * @param {number} rounds
 */
async function warmUp(loops, rounds) {
  for (let round = 0; round < rounds; round++) {
    for (let call = 0; call < WARM_UP_CALLS; call++) loops.twin(STEPS_PER_CALL, 1);
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
    if (isOptimized(loops, LEAST_TRIES)) return true;
  }
  return false;
}

let loops = compile();
let warming = warmUp(loops, BRIEF_ROUNDS);
let hasGivenUp = false;

// Each answer is a `Tier` of the run crate, and covers the time since the last.
addEventListener("message", async () => {
  const wasOptimized = await warming;
  const isLost = wasOptimized && !isOptimized(loops, MOST_TRIES);
  const isInDoubt = isLost || !wasOptimized;
  hasGivenUp = isInDoubt && !(await warmUp(loops, hasGivenUp ? BRIEF_ROUNDS : PATIENT_ROUNDS));
  postMessage({ Ok: hasGivenUp ? "Unoptimized" : isLost ? "Recovered" : "Optimized" });
  // Chromium's debugger takes optimized code away, but Firefox's holds back only what is compiled later.
  loops = compile();
  warming = warmUp(loops, BRIEF_ROUNDS);
});
