// What the run's page and Compare share: a run's albums, the slider over steps, and the gallery.

import { number } from "../data/format.js";
import { loadScript, runUrl } from "../data/load.js";
import { button, el, fill } from "../dom.js";

const AT_ONCE = 12;

/** A run's albums, its best step and its checkpoints. */
export async function loadAlbums(id) {
  const { albums, ...facts } = await loadScript(runUrl(id, "media~.js"));
  return { ...facts, albums: albums.map((album, index) => ({ ...album, id, index })) };
}

export function stepsOf(album) {
  return [...new Set(album.items.map((item) => item.step))];
}

export function atStep(step, unit) {
  return step == null ? "no step" : `${unit} ${number(step)}`;
}

/** Calls `start` once, when the node is about to be seen. A failure is shown in the node. */
export function whenNear(node, start) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      showingFailure(node, start);
    },
    { rootMargin: "300px" },
  );
  observer.observe(node);
}

export async function showingFailure(node, work) {
  try {
    await work();
  } catch (error) {
    fill(node, el("p", { class: "sg-empty" }, error.message));
  }
}

/**
 * A slider over an album's steps, which calls `show` now and on each move. The step is kept in
 * the page's address as `at`, so that a link shows the same.
 */
export function stepSlider({ steps, unit, anchor, view, best, initial }, show) {
  const prefix = `${anchor}:`;
  const chosen = () => view.all("at").find((one) => one.startsWith(prefix));
  const label = el("output");
  const slider = el("input", {
    type: "range",
    max: steps.length - 1,
    "aria-label": `Choose the ${unit}`,
    input: () => chooseStep(view, anchor, steps[slider.value]),
  });
  let shown;
  const update = () => {
    const at = steps.findIndex((step) => prefix + step === chosen());
    const position = at < 0 ? steps.indexOf(initial ?? steps.at(-1)) : at;
    if (position === shown) return;
    slider.value = shown = position;
    const step = steps[position];
    slider.setAttribute("aria-valuetext", atStep(step, unit));
    const badge = step === best && el("b", { class: "sg-badge sg-best" }, "best");
    fill(label, atStep(step, unit), " ", badge);
    show(step);
  };
  view.on(["at"], update);
  update();
  const toBest = () => chooseStep(view, anchor, best);
  return el(
    "div",
    { class: "sg-steps", hidden: steps.length === 1 && steps[0] == null },
    steps.length > 1 && [slider, steps.includes(best) && button("Best", toBest)],
    label,
  );
}

export function chooseStep(view, anchor, step) {
  const others = view.all("at").filter((one) => !one.startsWith(`${anchor}:`));
  view.set({ at: [...others, `${anchor}:${step}`] });
}

/** An album's pictures or videos at one step. Further ones load when they are asked for. */
export function gallery(album, step) {
  const items = album.items.filter((item) => item.step === step);
  const tiles = el("div", { class: "sg-gallery" });
  const more = button("", () => add(4 * AT_ONCE));
  const add = (count) => {
    const shown = tiles.children.length;
    tiles.append(...items.slice(shown, shown + count).map((item) => tile(album, item)));
    more.textContent = `Show more (${number(items.length - tiles.children.length)} left)`;
    more.hidden = tiles.children.length === items.length;
  };
  add(AT_ONCE);
  return [tiles, more];
}

function tile(album, item) {
  const href = runUrl(album.id, `media/${item.file}`);
  const where = item.step != null && atStep(item.step, album.unit);
  const name = [item.caption || album.name, where].filter(Boolean).join(", ");
  const shown = /\.(mp4|webm)$/.test(item.file) ? video(href, name) : picture(album, item, name);
  return el("div", {}, shown, item.caption && el("small", {}, item.caption));
}

function picture(album, item, alt) {
  const [href, src] = [item.file, item.thumbnail || item.file].map((file) =>
    runUrl(album.id, `media/${file}`),
  );
  const { width, height } = item;
  const size = width ? { width, height, class: width < 160 && "sg-pixels" } : {};
  return el("a", { href }, el("img", { loading: "lazy", src, alt, ...size }));
}

function video(href, name) {
  const advice = "This browser cannot play the video. ";
  const link = el("a", { href, download: true }, "Download it");
  const node = el("video", {
    controls: true,
    loop: true,
    playsinline: true,
    preload: "metadata",
    "aria-label": name,
    error: () => node.replaceWith(el("p", { class: "sg-empty" }, advice, link)),
    src: href,
  });
  return node;
}
