// Keeps the reader's place while a page's content is replaced and started again.

import { el } from "../dom.js";
import { headerHeight, pageContent } from "../material.js";

const LONGEST_START = 10_000; // milliseconds
const CALM = 400; // the page has settled when nothing has moved or been busy for this long
const READER_ACTS = ["wheel", "touchstart", "pointerdown", "keydown"];

/**
 * Notes the scroll position, the focus, the open boxes and the drawn plots. The returned function
 * puts them back for as long as the new content is being built up, or until the reader acts.
 */
export function holdPlace() {
  const [scroll, focus, drawings] = [holdScroll(), holdFocus(), holdDrawings()];
  const opened = holdOpened();
  const { hash } = location;
  setHash(""); // a page that starts scrolls to its anchor
  return async () => {
    const acted = new AbortController();
    const { signal } = acted;
    for (const type of READER_ACTS) addEventListener(type, () => acted.abort(), { signal });
    const start = performance.now();
    for (let now = start, busyAt = start; now - busyAt < CALM && now - start < LONGEST_START;) {
      opened();
      const busy = [drawings(), focus(signal.aborted), !signal.aborted && scroll()];
      if (busy.includes(true)) busyAt = now;
      now = await new Promise(requestAnimationFrame);
    }
    acted.abort();
    if (!location.hash) setHash(hash);
  };
}

function setHash(hash) {
  history.replaceState(history.state, "", location.pathname + location.search + hash);
}

/** Holds the first thing on screen that is still there. Says whether it had to scroll. */
function holdScroll() {
  const before = scrollY;
  const marks = [...pageContent().querySelectorAll("[id]")]
    .map((node) => ({ id: node.id, box: node.getBoundingClientRect() }))
    .filter(({ box }) => before > 0 && box.height > 0 && box.top < innerHeight);
  const distance = ({ box }) => Math.abs(box.top - headerHeight());
  const nearest = marks.map((mark) => ({ ...mark, distance: distance(mark) }));
  nearest.sort((a, b) => a.distance - b.distance);
  return () => {
    const mark = nearest.find(({ id }) => document.getElementById(id)?.offsetParent);
    const top = mark && document.getElementById(mark.id).getBoundingClientRect().top;
    const gap = mark ? top - mark.box.top : before - scrollY;
    const from = scrollY;
    if (Math.abs(gap) >= 1) scrollBy({ top: gap, behavior: "instant" });
    return scrollY !== from;
  };
}

/** Returns a function that finds the element's counterpart in the new content. */
function finder(node) {
  const scopeId = node.parentElement.closest("[id]")?.id;
  const name = (one) => `${one.getAttribute("aria-label")} ${one.type} ${one.classList[0]}`;
  const wanted = name(node);
  const alike = () => {
    const scope = scopeId ? document.getElementById(scopeId) : pageContent();
    return [...(scope?.querySelectorAll(node.localName) ?? [])].filter((n) => name(n) === wanted);
  };
  const position = alike().indexOf(node);
  return () => alike()[position];
}

/** Says whether the element that had the focus is still awaited. */
function holdFocus() {
  const node = document.activeElement;
  if (!pageContent().contains(node)) return () => false;
  const find = finder(node);
  const { selectionStart, selectionEnd } = node;
  return (readerActed) => {
    if (document.activeElement !== document.body) return false;
    const found = find();
    found?.focus({ preventScroll: true });
    if (selectionStart != null) found?.setSelectionRange(selectionStart, selectionEnd);
    return !found && !readerActed;
  };
}

function holdOpened() {
  const boxes = pageContent().querySelectorAll("details:not(.sg-menu), .tabbed-set > :checked");
  let waiting = [...boxes].map((box) => ({ find: finder(box), open: box.open }));
  return () => {
    waiting = waiting.filter(({ find, open }) => {
      const box = find();
      if (box) Object.assign(box, open === undefined ? { checked: true } : { open });
      return !box;
    });
  };
}

/** Shows each plot's old drawing until the new one is there. Says whether any is being drawn. */
function holdDrawings() {
  const pictures = new Map();
  for (const figure of document.querySelectorAll("figure[data-drawn][id]")) {
    const picture = el("div", { class: "sg-preview sg-former" }, copyOfCanvas(figure));
    pictures.set(figure.id, picture);
  }
  return () => {
    for (const [id, picture] of pictures) {
      const figure = document.getElementById(id);
      if (!figure?.matches("figure")) continue;
      pictures.delete(id);
      if ("drawn" in figure.dataset) continue;
      figure.querySelector(".sg-preview")?.remove();
      (figure.querySelector(".sg-area") ?? figure).append(picture);
    }
    return Boolean(document.querySelector("figure[aria-busy]"));
  };
}

function copyOfCanvas(figure) {
  const [canvas] = canvasesIn(figure.querySelector(".sg-canvas"));
  if (!canvas?.width) return null;
  const copy = el("canvas", { width: canvas.width, height: canvas.height });
  copy.getContext("2d").drawImage(canvas, 0, 0);
  return copy;
}

function canvasesIn(node) {
  if (node.localName === "canvas") return [node];
  return [...(node.shadowRoot ?? node).children].flatMap(canvasesIn);
}
