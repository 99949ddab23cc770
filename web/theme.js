// Runs before the first paint, so that a chosen theme does not flash the other one.

try {
  document.documentElement.dataset.theme = localStorage.getItem("tensormark.theme") ?? "auto";
} catch {
  // Storage is refused, so nothing was chosen.
}
