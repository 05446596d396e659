// The samples, pictures and videos of several runs, side by side at one step.

import { runUrl } from "../data/load.js";
import { el, fill, linkButton } from "../dom.js";
import { atStep, gallery, loadAlbums, stepSlider, stepsOf, whenNear } from "./albums.js";
import { bands } from "./bands.js";
import { Samples } from "./samples.js";

/** The section for these runs from `loadRun`, or nothing if none of them has media. */
export function comparedMedia(runs, view) {
  const ids = runs.filter((run) => run.hasMedia).map((run) => run.id);
  if (!ids.length) return null;
  const host = el("div", { class: "sg-albums sg-side-by-side" });
  whenNear(host, async () => {
    const albums = (await Promise.all(ids.map(loadAlbums))).flatMap((run) => run.albums);
    const alike = new Map();
    for (const album of albums.filter(({ items }) => items.length)) {
      const key = JSON.stringify([album.kind, album.name, album.unit]);
      alike.set(key, [...(alike.get(key) ?? []), album]);
    }
    const last = (own) => own[0].kind === "histogram";
    const sharedFirst = [...alike.values()].sort(
      (a, b) => last(a) - last(b) || b.length - a.length,
    );
    fill(
      host,
      sharedFirst.map((own) => figure(own, view)),
    );
  });
  return [el("h2", { id: "media" }, "Media"), host];
}

function figure(albums, view) {
  const { kind, name } = albums[0];
  const anchor = `${kind}-${encodeURIComponent(name).replaceAll("%2F", "/")}`;
  const leaves = el("div", { class: "sg-leaves" });
  whenNear(leaves, () => fillFigure(leaves, albums, anchor, view));
  const caption = el("figcaption", {}, name, linkButton("media", name));
  return el("figure", { class: "sg-album", id: anchor }, caption, leaves);
}

async function fillFigure(leaves, albums, anchor, view) {
  const { kind, unit } = albums[0];
  const columns = albums.map((album) => ({
    album,
    samples: kind === "samples" && new Samples(album),
    remark: el("small"),
    body: el("div"),
  }));
  const row = el(
    "div",
    { class: `sg-columns sg-of-${kind}` },
    columns.map(({ album, remark, body }) =>
      el("div", {}, el("a", { href: runUrl(album.id) }, album.id), " ", remark, body),
    ),
  );
  if (kind === "histogram") {
    for (const { album, body } of columns) fill(body, await bands(album));
    return fill(leaves, row);
  }
  const steps = [...new Set(albums.flatMap(stepsOf))].sort((a, b) => a - b);
  const shared = steps.findLast((step) => albums.every((one) => stepsOf(one).includes(step)));
  const show = (step) => columns.forEach((column) => showAt(column, step));
  fill(leaves, stepSlider({ steps, unit, anchor, view, initial: shared }, show), row);
}

/** A run with nothing at this step shows what it had before, and says so. */
function showAt({ album, samples, remark, body }, step) {
  const own = stepsOf(album).findLast((one) => (one ?? 0) <= (step ?? 0));
  fill(remark, own !== step && own !== undefined && `from ${atStep(own, album.unit)}`);
  if (own === undefined) fill(body, el("p", { class: "sg-empty" }, "Nothing by then."));
  else if (!samples) fill(body, gallery(album, own));
  else {
    fill(body, samples.node);
    samples.show(own);
  }
}
