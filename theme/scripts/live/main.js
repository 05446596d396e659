// What `sitegen serve` adds to each page that it sends. No built site holds it.
//
// It asks the server for its newest build, and brings the open page up to date in place.

import { el } from "../dom.js";
import { FORMULAS, changingParts, replaceContainer } from "../material.js";

import { patch, remember } from "./patch.js";
import { holdPlace } from "./place.js";

const PAUSE = 500; // milliseconds between two questions
const STATUS = new URL("status", document.currentScript.src);
// What the page's scripts look at once, when they start.
const STARTED_ONCE = `figure, table, [data-part], [data-embed], .sg-study, .sg-constants li,
  [id^="checkpoint-"], .tabbed-set, .sg-citation, ${FORMULAS}`;

const root = document.documentElement;
const notice = el("p", { class: "sg-toast", role: "status" });
// The page as the server sent it. This script runs before any other has changed it.
const isPlaceholder = "placeholder" in root.dataset;
let sent = isPlaceholder ? null : { parts: changingParts(document).map(remember) };
if (sent) sent.outline = outlineOf(document);

/** Stays the same for as long as new text and data are all that the page needs. */
function outlineOf(page) {
  const facts = [...changingParts(page)[0].querySelectorAll(STARTED_ONCE)].map((node) => [
    node.tagName,
    node.id,
    { ...node.dataset, embed: embedOf(node), latex: null, markdown: null },
    node.matches(FORMULAS) && node.textContent,
    node.matches("[data-album]") && newestFileOf(node),
    node.matches("table:not(.sg-plain)") && !("all" in node.dataset) && foldedRows(node),
  ]);
  return JSON.stringify(facts);
}

/** The button that unfolds a long table says how many rows it has. */
function foldedRows({ rows }) {
  return rows.length > 20 && rows.length;
}

/** A block's plots take new runs in place, but no new task or method. */
function embedOf({ dataset }) {
  const embed = dataset.embed && JSON.parse(dataset.embed);
  const panels = embed?.kind !== "curves" && embed?.studies.map((s) => [s.tasks, s.methods]);
  return { ...embed, studies: panels };
}

/** What `noscript` holds is text in the open page, and elements in a parsed one. */
function newestFileOf(album) {
  const fallback = album.querySelector("noscript");
  return (
    fallback?.firstElementChild?.getAttribute("href") ??
    fallback?.textContent.match(/href="(.*?)"/)?.[1]
  );
}

async function update(build) {
  const response = await fetch(`${location.pathname}?build=${build}`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (isPlaceholder) return location.reload();
  root.dataset.build = page.documentElement.dataset.build;
  if (!response.ok) throw new Error("This page is no longer part of the site.");
  const outline = outlineOf(page);
  const [container, title] = changingParts(page);
  document.title = page.title;
  patch(sent.parts[1], title);
  if (outline === sent.outline) {
    patch(sent.parts[0], container);
    dispatchEvent(new Event("sitegen:data"));
    return;
  }
  const release = holdPlace();
  const fresh = document.importNode(container, true);
  sent = { outline, parts: [remember(fresh), sent.parts[1]] };
  replaceContainer(fresh);
  dispatchEvent(new Event("sitegen:data"));
  await release();
}

function show(message) {
  if (notice.textContent !== message) notice.textContent = message;
  if (!message) notice.remove();
  else if (!notice.isConnected) document.body.append(notice);
}

async function follow() {
  let fault = "";
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    if (document.hidden) continue;
    const status = await fetch(STATUS).then(
      (response) => response.json(),
      () => ({ build: root.dataset.build, error: "The preview has stopped." }),
    );
    if (status.build !== root.dataset.build) {
      fault = await update(status.build).then(
        () => "",
        (error) => error.message,
      );
    }
    show(status.error || fault);
  }
}

addEventListener("DOMContentLoaded", follow, { once: true });
