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
buildSync({ ...shared, entryPoints: { live: "scripts/live/main.js" } });
buildSync({
  ...shared,
  entryPoints: ["scripts/maths/katex.js"],
  define: { KATEX_STYLE: JSON.stringify(katexStyle()) },
  banner: { js: licence("katex") },
});

/** KaTeX's style sheet with its fonts inside, since not every browser loads fonts from file://. */
function katexStyle() {
  const read = (path) =>
    readFileSync(new URL(`../node_modules/katex/dist/${path}`, import.meta.url));
  return String(read("katex.min.css")).replace(
    /src:url\((fonts\/[\w-]+\.woff2)\)[^;}]*/g,
    (_, font) => `src:url(data:font/woff2;base64,${read(font).toString("base64")})`,
  );
}

function licence(name) {
  const text = readFileSync(new URL(`../node_modules/${name}/LICENSE`, import.meta.url), "utf8");
  return `/* ${name}\n\n${text.replaceAll("\r", "").trim()}\n*/`;
}
