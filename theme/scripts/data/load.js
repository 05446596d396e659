// Loads data through script elements, since `fetch` fails on file://.

import { parseNumber } from "./format.js";

const ROOT = new URL("../../", document.currentScript.src);

let revision = 0; // how often the site's files have changed

export function siteUrl(path) {
  return new URL(path, ROOT).href;
}

export function runUrl(id, file = "index.html") {
  return siteUrl(`runs/${id}/${file}`);
}

// The site's files have changed, so all data loads afresh when it is next asked for.
addEventListener("sitegen:data", () => revision++);

/** Keeps the results of `work` until the files change. A failure is not kept, but tried again. */
export function remembered(work, { forEver = false } = {}) {
  const results = new Map();
  let loadedAt = revision;
  return (key) => {
    if (loadedAt !== revision && !forEver) results.clear();
    loadedAt = revision;
    if (!results.has(key)) {
      results.set(key, work(key));
      results.get(key).catch(() => results.delete(key));
    }
    return results.get(key);
  };
}

/** A preview names the build that the page shows, so that no two builds' files are mixed. */
function ofThisBuild(url) {
  const { build } = document.documentElement.dataset;
  return build ? `${url}?build=${build}` : url;
}

/** The value that a data script holds. */
export const loadScript = remembered((url) => runScript(ofThisBuild(url)));

/** Runs one of the site's own scripts, once, and resolves to any value that it holds. */
export const loadSharedScript = remembered((name) => runScript(siteUrl(`assets/sitegen/${name}`)), {
  forEver: true,
});

function runScript(url) {
  const script = document.createElement("script");
  return new Promise((resolve, reject) => {
    script.onload = () => resolve(script.payload);
    script.onerror = () => reject(new Error(`Could not load ${url}`));
    script.src = url;
    document.body.append(script);
  }).finally(() => script.remove());
}

/**
 * A run's index: its plots, what is marked on them, and its `series` by name. `everySeries` adds
 * those that only another attempt logged.
 */
export const loadRun = remembered(async (id) => {
  const index = await loadScript(runUrl(id, "curves~0.js"));
  const array = remembered(async (place) => {
    const [file, position] = place.split(",");
    return unpack((await loadScript(runUrl(id, `curves~${file}.js`))).arrays[position]);
  });
  const parquet = remembered(() => fetchBytes(runUrl(id, "metrics.parquet")));
  const series = index.series.map((one) => ({
    ...one,
    id,
    last: parseNumber(one.last),
    seconds: index.seconds,
    array,
    exactColumn: remembered(async (column) => {
      const [read, file] = await Promise.all([loadSharedScript("parquet.js"), parquet()]);
      return read(file, column, one.firstExactRow, one.count);
    }),
  }));
  const byName = (list) => new Map(list.map((one) => [one.name, one]));
  const ofMainAttempt = series.filter(({ otherAttempt }) => !otherAttempt);
  return { ...index, id, series: byName(ofMainAttempt), everySeries: byName(series) };
});

/**
 * A series' columns. `detail` is "overview", "full" for all points, or "exact" for all points as
 * they were logged. The result has `rounded` if the values are not exact.
 */
export async function loadColumns(series, detail) {
  const full = detail !== "overview" && series.full;
  const isRounded = Boolean(full) && series.firstExactRow != null; // see report/rounding.py
  const fromParquet = isRounded && detail === "exact" && location.protocol !== "file:";
  const columns = Object.entries(full || series.overview).map(async ([name, place]) => [
    name,
    fromParquet && ["value", "time"].includes(name)
      ? await series.exactColumn(name)
      : await series.array(String(place)),
  ]);
  return { ...Object.fromEntries(await Promise.all(columns)), rounded: isRounded && !fromParquet };
}

async function fetchBytes(url) {
  const response = await fetch(ofThisBuild(url));
  if (!response.ok) throw new Error(`Could not load ${url}`);
  return response.arrayBuffer();
}

/** The reverse of `_pack` in sitegen/report/scripts.py. */
async function unpack(packed) {
  const binary = atob(packed.differences ?? packed);
  const deflated = new Uint8Array(binary.length);
  for (let i = 0; i < deflated.length; i++) deflated[i] = binary.charCodeAt(i);
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate-raw"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / 8;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < 8; plane++) {
    for (let i = 0; i < count; i++) bytes[i * 8 + plane] = planes[plane * count + i];
  }
  const values = new Float64Array(bytes.buffer);
  if (packed.differences) for (let i = 1; i < count; i++) values[i] += values[i - 1];
  return values;
}
