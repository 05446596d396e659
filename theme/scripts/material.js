// All that the scripts know of Material's pages.

/** The selector of the box that Material puts around a table. */
export const TABLE_BOX = ".md-typeset__scrollwrap";

/** The selector of the search box. */
export const SEARCH_BOX = ".md-search__input";

/** The kinds of message between Material's search box and its worker. */
export const SEARCH_MESSAGES = { SETUP: 0, QUERY: 2, RESULT: 3 };

/** The selector of what the Markdown extensions have marked as maths. */
export const FORMULAS = ".arithmatex, .language-math";

const CONTAINER = '[data-md-component="container"]';

function pages() {
  if (window.document$) return window.document$;
  throw new Error("sitegen needs Material's `document$`, which this theme does not have.");
}

function required(selector, page = document) {
  const node = page.querySelector(selector);
  if (node) return node;
  throw new Error(`sitegen needs Material's ${selector}, which this page does not have.`);
}

/** Calls `start` for this page, and for each that instant navigation puts in its place. */
export function onEachPage(start) {
  pages().subscribe(() => {
    // Material leaves these without a name for screen readers.
    document.querySelector(".md-search")?.setAttribute("aria-label", "Search");
    document.querySelector(".md-search__scrollwrap")?.setAttribute("role", "presentation");
    start();
  });
}

/** The element that holds this page's content, and that the next page does not keep. */
export function pageContent() {
  return document.querySelector(".md-content") ?? document.body;
}

export function pageWithSidebars() {
  return required(".md-main");
}

/** The elements that hold the text of the table of contents. */
export function contentsEntries() {
  return document.querySelectorAll('[data-md-component="toc"] .md-ellipsis');
}

/** The height of the bar that covers the top of the window, where a site has one. */
export function headerHeight() {
  return document.querySelector(".md-header")?.offsetHeight ?? 0;
}

/** Calls `listener` when the reader switches between light and dark, until `signal` aborts. */
export function onColorScheme(listener, signal) {
  const observer = new MutationObserver(listener);
  observer.observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
  signal.addEventListener("abort", () => observer.disconnect());
}

/** The parts of a document that differ between pages: all below the header, and its titles. */
export function changingParts(page) {
  return [CONTAINER, ".md-header__title"].map((selector) => required(selector, page));
}

/** Puts another container in the place of this page's and starts it, as instant navigation does. */
export function replaceContainer(container) {
  required(CONTAINER).replaceWith(container);
  pages().next(document);
}
