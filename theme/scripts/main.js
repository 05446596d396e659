// Starts whatever the page holds.

import { Board } from "./table/board.js";
import { loadCatalogue } from "./data/catalogue.js";
import { startComparePage } from "./pages/compare-page.js";
import { closeOtherMenus, el } from "./dom.js";
import { startEmbed } from "./pages/embeds.js";
import { showFolder } from "./pages/folder-page.js";
import { tick } from "./data/format.js";
import { startRunPage } from "./pages/run-page.js";
import { addTableTools } from "./table/tables.js";
import { View } from "./data/view.js";

const STARTERS = {
  ".sg-run": startRunPage,
  ".sg-board": startBoard,
  ".sg-compare": startComparePage,
  "[data-embed]": startEmbed,
  ".sg-embedded": (mark) =>
    addTableTools(
      mark.nextElementSibling.closest("table") ?? mark.nextElementSibling.querySelector("table"),
    ),
  ".sg-moved": (link) => location.replace(link.href + location.search + location.hash),
};

async function startBoard(host) {
  const catalogue = await loadCatalogue();
  const view = new View();
  new Board(host, catalogue, view, { folder: host.dataset.folder });
  host.nextElementSibling.remove(); // the table for readers without JavaScript
  const folder = document.querySelector(".sg-folder");
  if (folder) await showFolder(folder, catalogue, view);
}

function startPage() {
  // Material leaves these without a name for screen readers.
  document.querySelector(".md-search")?.setAttribute("aria-label", "Search");
  document.querySelector(".md-search__scrollwrap")?.setAttribute("role", "presentation");
  for (const [selector, start] of Object.entries(STARTERS)) {
    for (const node of document.querySelectorAll(`${selector}:not([data-started])`)) {
      node.dataset.started = "";
      // After Material's own work on the page, which wraps the tables.
      Promise.resolve(node)
        .then(start)
        .catch((error) => {
          node.append(el("p", { class: "sg-empty" }, error.message));
          console.error(error);
        });
    }
  }
}

window.sitegen = { tick }; // for the axis formatter in the figures
document.addEventListener("click", closeOtherMenus);
// Material's `document$` also fires after instant navigation, which loads no scripts.
window.document$.subscribe(startPage);
