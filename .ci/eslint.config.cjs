const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { ignores: ["crates/**"], languageOptions: { globals: globals.node } },
  { files: ["crates/**/*.js"], languageOptions: { globals: globals.browser } },
];
