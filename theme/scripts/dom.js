// Building elements. Children that are strings become text, never markup.

const SVG_TAGS = new Set([
  "svg",
  "g",
  "path",
  "polyline",
  "line",
  "rect",
  "circle",
  "text",
  "title",
]);
const SCREEN_MARGIN = 8;

/** Makes an element. An attribute that is a function listens for the event of its name. */
export function el(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

/** Replaces the children of a node, leaving out `null` and `false`. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(2).filter((child) => child != null && child !== false));
  return node;
}

export function button(label, click, attributes = {}) {
  return el("button", { type: "button", class: "sg-button", click, ...attributes }, label);
}

export function checkbox(label, checked, change) {
  const input = el("input", { type: "checkbox", checked, change: () => change(input.checked) });
  return el("label", { class: "sg-check" }, input, label);
}

export function searchBox(label, placeholder, value, change) {
  const input = el("input", {
    type: "search",
    class: "sg-input",
    "aria-label": label,
    placeholder,
    value,
    autocapitalize: "off",
    spellcheck: "false",
    input: () => change(input.value),
  });
  return input;
}

/** A drop-down whose items are made when it opens. It gives the focus back when it closes. */
export function menu(label, makeItems, attributes = {}) {
  const list = el("div");
  const summary = el("summary", { class: "sg-button", ...attributes }, label);
  const node = el("details", { class: "sg-menu" }, summary, list);
  const close = () => {
    node.open = false;
    summary.focus({ preventScroll: true });
  };
  summary.addEventListener("click", (event) => {
    if (node.open) return;
    event.preventDefault(); // opened here, so that it can be measured before it is painted
    fill(list, makeItems());
    node.open = true;
    keepOnScreen(list);
  });
  list.addEventListener("click", (event) => event.target.closest("button") && close());
  node.addEventListener("keydown", (event) => event.key === "Escape" && close());
  node.addEventListener("focusout", ({ relatedTarget }) => {
    if (relatedTarget?.tabIndex >= 0 && !node.contains(relatedTarget)) node.open = false;
  });
  return node;
}

function keepOnScreen(list) {
  list.style.translate = "";
  const { left, right } = list.getBoundingClientRect();
  const room = document.documentElement.clientWidth - SCREEN_MARGIN - right;
  list.style.translate = `${Math.max(SCREEN_MARGIN - left, Math.min(room, 0))}px`;
}

export function closeOtherMenus(event) {
  for (const open of document.querySelectorAll(".sg-menu[open]")) {
    if (!open.contains(event.target)) open.open = false;
  }
}

export function icon(path) {
  return el(
    "svg",
    { class: "sg-icon", viewBox: "0 0 16 16", "aria-hidden": "true" },
    el("path", { d: path }),
  );
}

/** Shows a message for about as long as it takes to read. */
export function say(message) {
  const toast = el("p", { class: "sg-toast", role: "status" }, message);
  document.body.append(toast);
  setTimeout(() => toast.remove(), 1200 + 45 * message.length);
}

/** Puts text on the clipboard, and says that `what` was copied. */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    say(`Copied ${what}`);
  } catch {
    window.prompt(`Copy ${what}:`, text); // the clipboard needs https or this machine
  }
}

/** A button that copies the page's lasting address, with the present view and an anchor. */
export function linkButton(anchor, what) {
  const copyLink = () => {
    const address = document.querySelector('meta[property="og:url"]')?.content;
    const here = location.href.split(/[?#]/)[0];
    const page =
      address ?? (location.protocol === "file:" ? here : here.replace(/index\.html$/, ""));
    copy(page + location.search + (anchor ? `#${anchor}` : ""), "the link");
  };
  const chain = icon(
    "M6.5 9.5l3-3M7 4.5l1.3-1.3a2.8 2.8 0 014 4L11 8.5M9 11.5l-1.3 1.3a2.8 2.8 0 01-4-4L5 7.5",
  );
  const label = `Copy a link to ${what}`;
  return button(chain, copyLink, { class: "sg-quiet sg-link", title: label, "aria-label": label });
}

/** Downloads a blob under a name that is safe on every system. */
export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name.replace(/[^\p{L}\p{N}.-]+/gu, "_") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
