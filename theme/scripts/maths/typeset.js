// Typesets the formulas that the extensions in sitegen/report/prose.py have marked.

import { loadSharedScript } from "../data/load.js";
import { el, fill } from "../dom.js";
import { FORMULAS, contentsEntries } from "../material.js";
import { scrolling } from "../table/tables.js";

const DISPLAYED = "\\displaystyle{}"; // as in prose.py
const LARGEST_BOX = 30; // in em, so that no formula can cover the page

let style;

/** Typesets all formulas within `page`, in order, so that later ones know earlier `\gdef`s. */
export async function typeset(page) {
  // A site with a typesetter of its own has set that to work on the extension's formulas.
  const own = window.MathJax ?? window.renderMathInElement;
  const nodes = [...page.querySelectorAll(own ? ".language-math" : FORMULAS)];
  if (!nodes.length) return;
  const katex = await loadSharedScript("katex.js");
  style ??= el("style", {}, katex.style);
  if (!style.isConnected) document.head.append(style);
  const macros = { "\\label": (parser) => (parser.consumeArgs(1), "") };
  const draw = ({ tex, displayMode }) => {
    const options = { displayMode, macros, globalGroup: true, maxSize: LARGEST_BOX, strict: false };
    const formula = el("span");
    try {
      katex.render(withOwnMacros(tex), formula, options);
      return formula;
    } catch (error) {
      return el("code", { class: "sg-bad", title: error.message }, tex);
    }
  };
  for (const node of nodes) {
    const formula = formulaOf(node);
    node.className = formula.displayMode ? "sg-maths sg-displayed" : "sg-maths";
    fill(node, draw(formula));
  }
  for (const entry of contentsEntries()) {
    const parts = entry.textContent.split(/\\\((.*?)\\\)/s);
    const withMaths = (text, i) => (i % 2 ? draw({ tex: text }) : text);
    if (parts.length > 1) fill(entry, el("span", {}, parts.map(withMaths)));
  }
  await document.fonts.ready;
  const wide = nodes.filter((node) => node.scrollWidth > node.clientWidth + 2);
  for (const node of wide) fill(node, scrolling(node.firstChild, "Formula"));
}

/** Lets a paper define `\R` or `\argmax`, which KaTeX has already and LaTeX has not. */
function withOwnMacros(tex) {
  return tex
    .replace(
      /\\DeclareMathOperator(\*?)(\{\\\w+\})(\{.*?\})/g,
      "\\newcommand$2{\\operatorname$1$3}",
    )
    .replace(/\\newcommand\s*\{?(\\[a-z]+)\}?/gi, "\\providecommand{$1}{}\\renewcommand{$1}");
}

function formulaOf(node) {
  if (node.matches(".language-math"))
    return { tex: node.querySelector("code").textContent, displayMode: true };
  const text = node.textContent.trim();
  const [, bracket, tex] = text.match(/^\\([([])(.*)\\[)\]]$/s) ?? [text, "(", text];
  if (tex.startsWith(DISPLAYED)) return { tex: tex.slice(DISPLAYED.length), displayMode: true };
  return { tex, displayMode: bracket === "[" };
}
