// A small catalogue, in the form that sitegen/report/board.py writes.

globalThis.document ??= { currentScript: { src: "https://example.org/assets/sitegen/sitegen.js" } };
globalThis.addEventListener ??= () => {};
const { Catalogue } = await import("../../theme/scripts/data/catalogue.js");

/** `runs` maps an id to its fields and `config`; `groups` maps an id to its members. */
export function catalogueOf(runs, groups = {}, formerGroups = {}) {
  const pairs = [];
  const place = (pair) => pairs.push(pair) - 1;
  const rows = Object.entries(runs).map(([id, { config = {}, ...fields }]) => ({
    id,
    name: id,
    status: "unknown",
    pairs: Object.entries(config).map(([key, value]) => place([key, String(value)])),
    ...fields,
  }));
  const grouped = Object.values(groups).flat();
  const entries = [
    ...Object.entries(groups).map(([id, members]) => ({
      id,
      members,
      aliases: [`${id}-of-old`],
      spreads: {},
      leftOut: {},
    })),
    ...rows.filter(({ id }) => !grouped.includes(id)).map(({ id }) => ({ id, method: id })),
  ];
  return new Catalogue({
    runs: rows,
    pairs,
    varying: [],
    formerGroups,
    studies: [{ id: "all", entries }],
  });
}
