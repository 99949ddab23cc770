// Times what a user of the page waits for. Every result is in milliseconds, up to the next paint.

/** @param {string} css */
const find = (css) => /** @type {HTMLInputElement} */ (document.querySelector(css));

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/**
 * Watches changes rather than polling, which would disturb a run.
 * @param {() => unknown} holds
 * @returns {Promise<number>}
 */
async function until(holds) {
  await new Promise((resolve) => {
    const observer = new MutationObserver(() => holds() && resolve(observer.disconnect()));
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    if (holds()) resolve(observer.disconnect());
  });
  await painted();
  return performance.now();
}

/** From the start of the navigation. */
export function usable() {
  return until(() => find("button.run:enabled"));
}

/** To the first numbers, the first verdict, and the end. */
export async function run() {
  const start = performance.now();
  find("button.run").click();
  await until(() => find(".job"));
  const hasEnded = () => !find(".job");
  const moments = await Promise.all([
    until(() => hasEnded() || [...document.querySelectorAll("td.col-median")].some((it) => /\d/.test(it.textContent))),
    until(() => hasEnded() || find("tbody[data-kind=faster], tbody[data-kind=slower]")),
    until(hasEnded),
  ]);
  return moments.map((moment) => moment - start);
}

/** @param {number} within */
export function ends(within) {
  const late = new Promise((resolve) => setTimeout(resolve, within, false));
  return Promise.race([late, until(() => !find(".job")).then(() => true)]);
}

/** @param {number} after */
export async function cancel(after) {
  find("button.run").click();
  await new Promise((resolve) => setTimeout(resolve, after));
  return press("Cancel", ".masthead:not(:has(.job))");
}

/**
 * The median of eleven keys.
 * @param {string} css
 */
export async function type(css) {
  const [field, times] = [find(css), /** @type {number[]} */ ([])];
  field.focus();
  field.setSelectionRange(9, 9);
  for (const key of "abcdefghijk") {
    await new Promise((resolve) => setTimeout(resolve, 150));
    const start = performance.now();
    document.execCommand("insertText", false, key);
    await painted();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[5];
}

/**
 * @param {() => void} act
 * @param {string} outcome What the page then shows.
 */
async function timed(act, outcome) {
  const start = performance.now();
  act();
  return (await until(() => find(outcome))) - start;
}

/**
 * @param {string} url Of a file, which is dropped on the page.
 * @param {string} outcome
 */
export async function drop(url, outcome) {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await (await fetch(url)).blob()], url));
  const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  return timed(() => find("main").dispatchEvent(event), outcome);
}

/**
 * @param {string} label
 * @param {string} outcome
 */
export function press(label, outcome) {
  const button = [...document.querySelectorAll("button")].find((it) => it.textContent === label);
  if (!button || button.disabled) throw new Error(`${label} cannot be pressed`);
  return timed(() => button.click(), outcome);
}

/**
 * @param {string} css
 * @param {string} outcome
 */
export function click(css, outcome) {
  return timed(() => find(css).click(), outcome);
}

/**
 * @param {string} css Of a list.
 * @param {string} value
 */
export function choose(css, value) {
  find(css).value = value;
  return timed(() => find(css).dispatchEvent(new Event("change", { bubbles: true })), css);
}

/** @param {string} fragment */
export function follow(fragment) {
  return timed(() => (location.hash = fragment), ".notice");
}
