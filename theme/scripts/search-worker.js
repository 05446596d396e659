// Stands between Material's search box and its worker, and puts the runs before the worker's pages.
//
// The worker starts only when the reader begins to search. On file:// it starts from a blob, since
// such a page may not start a worker from a file.

import { loadCatalogue } from "./data/catalogue.js";
import { loadScript, remembered, runUrl, siteUrl } from "./data/load.js";
import { SEARCH_BOX, SEARCH_MESSAGES } from "./material.js";
import { RunSearch, around, marked } from "./table/search.js";

const { SETUP, QUERY, RESULT } = SEARCH_MESSAGES;

const loadSearch = remembered(async () => {
  const texts = loadScript(siteUrl("assets/sitegen/search.js"));
  return new RunSearch(...(await Promise.all([loadCatalogue(), texts])));
});

export function adoptSearchWorker(fileName, source) {
  const searching = new Promise((resolve) => {
    if (new URLSearchParams(location.search).has("q")) resolve();
    document.addEventListener("focusin", (event) => event.target.matches(SEARCH_BOX) && resolve());
  });
  window.Worker = class extends window.Worker {
    constructor(url, options) {
      const isSearch = String(url).endsWith(fileName);
      const asBlob = isSearch && location.protocol === "file:";
      super(
        asBlob ? URL.createObjectURL(new Blob([source], { type: "text/javascript" })) : url,
        options,
      );
      if (isSearch) addRuns(this, searching);
    }
  };
}

function addRuns(worker, searching) {
  const post = worker.postMessage.bind(worker);
  const queries = [];
  let pages = [];
  worker.postMessage = async (message) => {
    await searching;
    if (message.type === SETUP) pages = message.data.docs;
    if (message.type === QUERY) queries.push(message.data);
    post(message);
  };
  worker.addEventListener("message", async (event) => {
    if (!event.isTrusted || event.data.type !== RESULT) return;
    event.stopImmediatePropagation();
    const query = queries.shift();
    const search = await loadSearch().catch(console.error);
    const runs = search?.find(query).map(runItem) ?? [];
    const { data } = event.data;
    // A plain MkDocs project has the runs' pages in its own index too.
    const ofPages = data.items.filter(([page]) => !isRunPage(page.location, search));
    const items = [...runs, ...ofPages, ...missedPages(pages, query, data.items)];
    worker.dispatchEvent(
      new MessageEvent("message", { data: { type: RESULT, data: { ...data, items } } }),
    );
  });
}

function isRunPage(location, search) {
  const [, id] = location.match(/(?:^|\/)runs\/(.*)\/(?:index\.html)?(?:#.*)?$/) ?? [];
  return search?.catalogue.runs.has(id);
}

/** Material draws the first few results only, so their text is made when it asks. */
function runItem({ run, words, excerpt }) {
  const item = {
    location: runUrl(run.id),
    get title() {
      return marked(run.name, words);
    },
    get text() {
      return marked(excerpt(), words);
    },
  };
  return [Object.assign(item, { score: 1, terms: {} })];
}

/** Finds the pages that hold the words inside longer ones, as text without spaces does. */
function missedPages(pages, query, found) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const pageOf = ({ location }) => location.split("#")[0];
  const seen = new Set(found.map(([page]) => pageOf(page)));
  return pages.flatMap((page) => {
    const text = plainText(`${page.title} ${page.text}`);
    const lower = text.toLowerCase();
    if (!words.length || seen.has(pageOf(page)) || !words.every((word) => lower.includes(word)))
      return [];
    seen.add(pageOf(page));
    return [[{ ...page, text: marked(around(text, words), words), score: 1, terms: {} }]];
  });
}

function plainText(html) {
  const entities = { amp: "&", lt: "<", gt: ">", quot: '"' };
  return html.replace(/<[^>]*>/g, " ").replace(/&(amp|lt|gt|quot);/g, (_, name) => entities[name]);
}
