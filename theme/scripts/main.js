// Starts whatever the page holds.

import { closeOtherMenus, el } from "./dom.js";
import { onEachPage } from "./material.js";
import { typeset } from "./maths/typeset.js";
import { startComparePage } from "./pages/compare-page.js";
import { startEmbed } from "./pages/embeds.js";
import { startOverview } from "./pages/overview-page.js";
import { startRunPage } from "./pages/run-page.js";
import { addTableTools, fitTablesToPaper } from "./table/tables.js";

const STARTERS = {
  ".sg-run": startRunPage,
  ".sg-overview": startOverview,
  ".sg-compare": startComparePage,
  "[data-embed]": startEmbed,
  "table[data-latex]": addTableTools,
  ".sg-moved": (link) => location.replace(link.href + location.search + location.hash),
};

function startPage() {
  typeset(document).catch(console.error); // the formulas then stay as TeX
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

document.addEventListener("click", closeOtherMenus);
addEventListener("beforeprint", fitTablesToPaper);
onEachPage(startPage);
