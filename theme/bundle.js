// Joins the modules in scripts/ into the classic scripts in dist/, since `file://` pages cannot
// load modules. The results are committed, so that an install needs no Node.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const shared = {
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
};

buildSync({ ...shared, entryPoints: { sitegen: "scripts/main.js" } });
buildSync({ ...shared, entryPoints: ["scripts/search-worker.js"], globalName: "sitegenSearch" });
buildSync({
  ...shared,
  entryPoints: ["scripts/parquet.js"],
  banner: { js: ["hyparquet", "fzstd"].map(licence).join("\n") },
});

function licence(name) {
  const text = readFileSync(new URL(`../node_modules/${name}/LICENSE`, import.meta.url), "utf8");
  return `/* ${name}\n\n${text.replaceAll("\r", "").trim()}\n*/`;
}
