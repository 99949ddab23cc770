import js from "@eslint/js";

export default [
  js.configs.recommended,
  // tsc knows which globals a page and a worker have.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
];
