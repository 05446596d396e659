// Tables copy as Markdown and LaTeX, and long ones start folded.

import { button, copy, el, menu } from "../dom.js";
import { number } from "../data/format.js";

const LATEX = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "±": "$\\pm$",
  "–": "--",
  "[": "{[}",
  "]": "{]}",
  "*": "{*}",
};

export function copyMenu(getTable) {
  const item = (name, convert) =>
    button(name, () => copy(convert(readTable(getTable())), `the table as ${name}`), {
      class: null,
    });
  return menu("Copy", () => [item("Markdown", toMarkdown), item("LaTeX", toLatex)], {
    "aria-label": "Copy the table",
  });
}

export function addTableTools(table) {
  const rows = table.tBodies[0].rows.length;
  const unfold = button(`Show all ${number(rows)} rows`, () => {
    table.dataset.all = "";
    unfold.remove();
  });
  const folded = rows > (table.matches(".sg-versus") ? 8 : 20); // as in the style sheet;
  const block = table.closest(".md-typeset__scrollwrap, .sg-scroll") ?? table;
  block.tabIndex = 0; // so that a keyboard can scroll it
  block.after(
    el(
      "div",
      { class: "sg-table-tools" },
      folded && unfold,
      copyMenu(() => table),
    ),
  );
}

/** Columns with no text, such as sparklines and tick boxes, are left out. */
function readTable(table) {
  const textOf = (cell) => {
    if (cell.dataset.text) return cell.dataset.text;
    const clone = cell.cloneNode(true);
    for (const extra of clone.querySelectorAll('button, [aria-hidden="true"]')) {
      if (!extra.matches(".sg-sort")) extra.remove();
    }
    for (const aside of clone.querySelectorAll("small"))
      aside.textContent = ` (${aside.textContent})`;
    return clone.textContent.replace(/\s+/g, " ").trim();
  };
  const cells = [...table.rows]
    .filter((row) => !row.hidden)
    .map((row) => [...row.cells].map(textOf));
  const columns = [...cells[0].keys()].filter((i) => cells.slice(1).some((row) => row[i]));
  return {
    rows: cells.map((row) => columns.map((i) => row[i] ?? "")),
    right: columns.map((i) => getComputedStyle(table.rows[0].cells[i]).textAlign.endsWith("right")),
  };
}

function toMarkdown({ rows, right }) {
  const escape = (text) =>
    text.replace(/[\\`*_[\]<>|&$~]/g, "\\$&").replace(/[@#](?=\w)/g, "$&\u200b");
  const lines = rows.map((row) => row.map(escape));
  lines.splice(
    1,
    0,
    right.map((is) => (is ? "--:" : "---")),
  );
  return lines.map((cells) => `| ${cells.join(" | ")} |\n`).join("");
}

function toLatex({ rows, right }) {
  const escape = (text) => text.replace(/[\\~^<>|±–[\]*&%$#_{}]/g, (c) => LATEX[c] ?? `\\${c}`);
  const [head, ...body] = rows.map((row) => `${row.map(escape).join(" & ")} \\\\`);
  const columns = right.map((is) => (is ? "r" : "l")).join("");
  return [
    `\\begin{tabular}{${columns}}`,
    "\\toprule",
    head,
    "\\midrule",
    ...body,
    "\\bottomrule",
    "\\end{tabular}\n",
  ].join("\n");
}
