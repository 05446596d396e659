// Typesets the formulas that the extensions in sitegen/report/prose.py have marked.

import { loadSharedScript } from "../data/load.js";
import { el } from "../dom.js";
import { FORMULAS } from "../material.js";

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
  const macros = {};
  for (const node of nodes) {
    const { tex, displayMode } = formulaOf(node);
    const options = { displayMode, macros, globalGroup: true, maxSize: LARGEST_BOX, strict: false };
    const formula = el("span");
    try {
      katex.render(tex, formula, options);
    } catch (error) {
      formula.replaceChildren(el("code", { class: "sg-bad", title: error.message }, tex));
    }
    node.className = displayMode ? "sg-maths sg-displayed" : "sg-maths";
    node.replaceChildren(formula);
  }
  // What is too wide scrolls, by keyboard too.
  const wide = nodes.filter((node) => node.scrollWidth > node.clientWidth + 2);
  for (const node of wide) node.tabIndex = 0;
}

function formulaOf(node) {
  if (node.matches(".language-math"))
    return { tex: node.querySelector("code").textContent, displayMode: true };
  const text = node.textContent.trim();
  const [, bracket, tex] = text.match(/^\\([([])(.*)\\[)\]]$/s) ?? [text, "(", text];
  if (tex.startsWith(DISPLAYED)) return { tex: tex.slice(DISPLAYED.length), displayMode: true };
  return { tex, displayMode: bracket === "[" };
}
