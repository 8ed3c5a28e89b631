import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
// typescript-eslint needs the TypeScript 6 API, so package.json installs that as "typescript". The
// `tsc` that checks and builds is TypeScript 7, installed as "@typescript/native".
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["build*/", "**/dist/"]),
  js.configs.recommended,
  { files: ["**/*.ts"], extends: [typescript.configs.strict] },
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["clients/web/**"], languageOptions: { globals: globals.browser } },
  {
    // Browser tests contain functions that run in the page.
    files: ["tests/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
);
