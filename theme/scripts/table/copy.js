// Copies a table as Markdown or LaTeX, with every row and with the notes that explain it.

import { button, copy, menu } from "../dom.js";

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

/** `textAs` gives the table in a format, "markdown" or "latex". */
export function copyMenu(textAs) {
  const item = (name) =>
    button(name, () => copy(textAs(name.toLowerCase()), `the table as ${name}`), { class: null });
  return menu("Copy", () => [item("Markdown"), item("LaTeX")], { "aria-label": "Copy the table" });
}

export function tableText(table, notes, format) {
  return (format === "latex" ? toLatex : toMarkdown)(readTable(table), notes);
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
    right: columns.map((i) => table.rows[0].cells[i].matches('.sg-number, [style*="right"]')),
  };
}

function toMarkdown({ rows, right }, notes) {
  const escape = (text) =>
    text.replace(/[\\`*_[\]<>|&$~]/g, "\\$&").replace(/[@#](?=\w)/g, "$&\u200b");
  const lines = rows.map((row) => row.map(escape));
  lines.splice(
    1,
    0,
    right.map((is) => (is ? "--:" : "---")),
  );
  const below = notes.length ? `\n${escape(notes.join(" "))}\n` : "";
  return lines.map((cells) => `| ${cells.join(" | ")} |\n`).join("") + below;
}

function toLatex({ rows, right }, notes) {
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
    "\\end{tabular}",
    ...(notes.length ? [`\\par\\smallskip{\\footnotesize ${escape(notes.join(" "))}\\par}`] : []),
    "",
  ].join("\n");
}
