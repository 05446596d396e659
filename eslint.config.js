import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "site/", "build/", "theme/dist/", "tests/fixtures/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-var": "error",
      "prefer-const": "error",
      // Users' text must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["tests/js/**", "theme/bundle.js"], languageOptions: { globals: globals.node } },
];
