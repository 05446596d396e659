// Building elements. Children that are strings become text, never markup.

export function el(tag, attributes = {}, ...children) {
  const svg = ["svg", "path", "polyline", "line"].includes(tag);
  const node = svg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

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

/** A drop-down whose items are made when it opens. */
export function menu(label, makeItems, attributes = {}) {
  const list = el("div");
  const summary = el("summary", { class: "sg-button", ...attributes }, label);
  const node = el("details", { class: "sg-menu" }, summary, list);
  summary.addEventListener("click", () => node.open || fill(list, makeItems()));
  list.addEventListener("click", (event) => event.target.closest("button") && (node.open = false));
  node.addEventListener("keydown", (event) => event.key === "Escape" && (node.open = false));
  return node;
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

export function say(message) {
  const toast = el("p", { class: "sg-toast", role: "status" }, message);
  document.body.append(toast);
  setTimeout(() => toast.remove(), 1800);
}

export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    say(`Copied ${what}`);
  } catch {
    window.prompt(`Copy ${what}:`, text); // the clipboard needs https or this machine
  }
}

/** Copies the page's lasting address, with the present view and an anchor. */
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

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name.replace(/[^\p{L}\p{N}.-]+/gu, "_") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
