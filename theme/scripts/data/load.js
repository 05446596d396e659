// Loads data through script elements, since `fetch` fails on file://.

import { parseNumber } from "./format.js";

const ROOT = new URL("../../", document.currentScript.src);

export function siteUrl(path) {
  return new URL(path, ROOT).href;
}

export function runUrl(id, file = "index.html") {
  return siteUrl(`runs/${id}/${file}`);
}

/** Keeps each result, except a failure, so that a dropped connection can be tried again. */
export function remembered(work) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) {
      results.set(key, work(key));
      results.get(key).catch(() => results.delete(key));
    }
    return results.get(key);
  };
}

export const loadScript = remembered(
  (url) =>
    new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.onload = () => resolve(script.payload);
      script.onerror = () => reject(new Error(`Could not load ${url}`));
      script.src = url;
      document.body.append(script);
    }),
);

/** A run's index: its series by name, its plots, and what is marked on them. */
export const loadRun = remembered(async (id) => {
  const index = await loadScript(runUrl(id, "curves~0.js"));
  const array = remembered(async (place) => {
    const [file, position] = place.split(",");
    return unpack((await loadScript(runUrl(id, `curves~${file}.js`))).arrays[position]);
  });
  const series = index.series.map((one) => ({
    ...one,
    id,
    last: parseNumber(one.last),
    array,
    seconds: index.seconds,
  }));
  return { ...index, id, series: new Map(series.map((one) => [one.name, one])) };
});

/** A series' columns: of all its points if `full`, or else of its overview. */
export async function loadColumns(series, full) {
  const places = Object.entries((full && series.full) || series.overview);
  const arrays = await Promise.all(places.map(([, place]) => series.array(String(place))));
  return Object.fromEntries(places.map(([name], i) => [name, arrays[i]]));
}

/** The reverse of `_pack` in sitegen/report/scripts.py. */
async function unpack(text) {
  const binary = atob(text);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < packed.length; i++) packed[i] = binary.charCodeAt(i);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate-raw"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / 8;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < 8; plane++) {
    for (let i = 0; i < count; i++) bytes[i * 8 + plane] = planes[plane * count + i];
  }
  return new Float64Array(bytes.buffer);
}
