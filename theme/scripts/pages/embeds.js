// A plot in a write-up, as sitegen/report/embeds.py describes it.

import { groupCaveats, loadCatalogue, tracesByUnit } from "../data/catalogue.js";
import { Plots, curveContent } from "../plot/plot.js";
import { styleOf } from "../plot/scene.js";
import { View } from "../data/view.js";

export function startEmbed(figure) {
  const { runs, groups, metrics, view } = JSON.parse(figure.dataset.embed);
  new Plots(new View(view)).add(figure, async () => {
    const catalogue = await loadCatalogue();
    const rows = [
      ...groups.map((id) => catalogue.groups.get(id)),
      ...runs.map((id) => catalogue.runs.get(id)),
    ];
    const contenders = await catalogue.contenders(rows);
    const found = metrics.flatMap((metric) =>
      [...tracesByUnit(contenders, metric).values()].flat().map((trace) => ({ ...trace, metric })),
    );
    const traces =
      metrics.length === 1
        ? found
        : found.map((trace, i) => ({
            ...trace,
            ...styleOf(i),
            label: rows.length > 1 ? `${trace.label}: ${trace.metric}` : trace.metric,
          }));
    return curveContent({ traces, notes: groupCaveats(rows) });
  });
}
