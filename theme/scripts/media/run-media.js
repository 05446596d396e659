// Brings the samples, pictures, videos and histograms on a run's page to life.

import { counted } from "../data/format.js";
import { pageView } from "../data/view.js";
import { el, fill, linkButton } from "../dom.js";
import { chooseStep, gallery, loadAlbums, stepSlider, stepsOf, whenNear } from "./albums.js";
import { bands } from "./bands.js";
import { Samples } from "./samples.js";

/** Fills each album of the page when it comes into view. */
export function startMedia(page, id) {
  const figures = [...page.querySelectorAll("figure[data-album]")];
  for (const figure of figures) {
    const leaves = figure.querySelector(".sg-leaves");
    if (leaves) whenNear(leaves, () => fillAlbum(figure, leaves, id));
  }
  // If this fails, each album says why.
  if (page.querySelector(".sg-of-videos")) linkCheckpoints(page, figures, id).catch(() => {});
}

async function fillAlbum(figure, leaves, id) {
  const { albums, best } = await loadAlbums(id);
  const album = albums[figure.dataset.album];
  figure.querySelector("figcaption").append(linkButton(figure.id, album.name));
  if (album.kind === "histogram") return fill(leaves, await bands(album));
  const samples = album.kind === "samples" && new Samples(album);
  const shown = samples ? samples.node : el("div");
  const slider = stepSlider(
    {
      steps: stepsOf(album),
      unit: album.unit,
      anchor: figure.id,
      view: pageView(),
      best: ["step", best?.unit].includes(album.unit) ? (best?.step ?? NaN) : NaN,
    },
    (step) => (samples ? samples.show(step) : fill(shown, gallery(album, step))),
  );
  fill(leaves, slider, shown);
}

/** Leads from a checkpoint's row to the videos of its step. */
async function linkCheckpoints(page, figures, id) {
  const { albums, checkpoints } = await loadAlbums(id);
  for (const { step, unit, name } of checkpoints) {
    const own = figures
      .map((figure) => ({ anchor: figure.id, ...albums[figure.dataset.album] }))
      .filter((album) => album.kind === "video" && ["step", unit].includes(album.unit))
      .map(({ anchor, items }) => ({ anchor, count: items.filter((i) => i.step === step).length }))
      .filter(({ count }) => count);
    if (!own.length) continue;
    const total = own.reduce((sum, { count }) => sum + count, 0);
    const click = () => own.forEach(({ anchor }) => chooseStep(pageView(), anchor, step));
    const link = el("a", { href: `#${own[0].anchor}`, class: "sg-videos", click });
    const cell = [...page.querySelectorAll(`[id^="checkpoint-${step}"]`)].findLast(
      (one) => one.textContent === name,
    );
    cell?.parentElement.append(" ", fill(link, counted(total, "video")));
  }
}
