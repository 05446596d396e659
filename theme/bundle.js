// Joins the modules in scripts/ into the classic scripts in dist/, since `file://` pages cannot
// load modules. The results are committed, so that an install needs no Node.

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
