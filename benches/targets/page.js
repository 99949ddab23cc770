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

/** @param {number} after */
export async function cancel(after) {
  find("button.run").click();
  await new Promise((resolve) => setTimeout(resolve, after));
  const start = performance.now();
  [...document.querySelectorAll("button")].find((it) => it.textContent === "Cancel")?.click();
  return (await until(() => !find(".job"))) - start;
}

/**
 * Each of ten keys.
 * @param {string} css
 */
export async function type(css) {
  const [field, times] = [find(css), /** @type {number[]} */ ([])];
  field.focus();
  field.setSelectionRange(9, 9);
  for (const key of "abcdefghij") {
    await new Promise((resolve) => setTimeout(resolve, 150));
    const start = performance.now();
    document.execCommand("insertText", false, key);
    await painted();
    times.push(performance.now() - start);
  }
  return times;
}

/** @param {string} url Of a report, which is dropped on the page. */
export async function drop(url) {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await (await fetch(url)).blob()], url));
  const start = performance.now();
  find("main").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  return (await until(() => find("tr.result"))) - start;
}
