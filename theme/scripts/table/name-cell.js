// The cell that names a run or a seed group in the leaderboard.

import { rowUrl, shortName } from "../data/catalogue.js";
import { counted } from "../data/format.js";
import { runUrl } from "../data/load.js";
import { button, el } from "../dom.js";

/** `folder` is the page's own; `isSeed` marks a row below its opened group. */
export function nameCell(row, { folder, isSeed, open }, toggle) {
  const name = isSeed ? shortName(row).slice(row.method.length + 2) : shortName(row);
  const link = el(
    "a",
    { class: "sg-name", href: rowUrl(row), title: row.name, "aria-label": row.name },
    name,
  );
  const tags = row.tags
    ?.slice(0, 3)
    .map((tag) => el("span", { class: "sg-tag", "aria-hidden": "true" }, tag));
  const text = row.runs ? `${name} (n = ${row.count})` : shortName(row);
  return el(
    "th",
    { scope: "row", "data-text": text },
    !isSeed && whereabouts(row, name, folder),
    link,
    tags,
    row.runs && seeds(row, open, toggle),
  );
}

/** Gives what the short name leaves out of the run's path, as a link to the folder above it. */
function whereabouts(row, name, folder) {
  const { id, path = id } = row.runs?.[0] ?? row;
  const parts = (row.runs ? row.name : path).split("/");
  const depth = folder ? folder.split("/").length : 0;
  const above = parts.slice(0, -1);
  const hasPage = above.length > depth && path.startsWith(`${above.join("/")}/`);
  const whole = parts.slice(depth).join("/");
  const text = `/${whole}`.endsWith(`/${name}`) ? whole.slice(0, -name.length) : whole;
  const href = hasPage && runUrl(id.split("/", above.length).join("/"));
  const attributes = { class: "sg-above", href, title: parts.join("/") };
  return text !== "" && el(hasPage ? "a" : "span", attributes, el("bdi", {}, text));
}

function seeds(row, open, toggle) {
  const label = row.lost ? `${row.count} seeds` : counted(Number(row.count), "seed");
  return button(label, toggle, {
    class: row.lost ? "sg-open sg-bad" : "sg-open",
    title: row.notes.join("\n") || null,
    "aria-expanded": String(open),
    "data-key": row.id,
  });
}
