"""What a researcher would write without sitegen: python plain_script.py RUNS SITE

A Bokeh figure for each metric of each Trainer run, in a stock Material site.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from bokeh.embed import components
from bokeh.plotting import figure
from bokeh.resources import CDN


def report(run: Path) -> str:
    saved = sorted(int(folder.name.split("-")[1]) for folder in run.glob("checkpoint-*"))
    state = json.loads((run / f"checkpoint-{saved[-1]}/trainer_state.json").read_text())
    by_step = pd.DataFrame(state["log_history"]).groupby("step").first().drop(columns="epoch")
    figures = []
    for name, column in by_step.items():
        figures.append(figure(title=name, height=260, tooltips=[("step", "@x"), (name, "@y")]))
        figures[-1].line(column.dropna().index, column.dropna().to_numpy())
    script, places = components(figures)
    blocks = [f"# {run.name}", CDN.render_js(), by_step.loc[saved].to_html(), *places, script]
    return "\n\n".join(map(str.strip, blocks))


if __name__ == "__main__":
    runs, site = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as project:
        Path(project, "mkdocs.yml").write_text("site_name: Runs\ntheme: material\n")
        for run in sorted({folder.parent for folder in runs.rglob("checkpoint-*")}):
            page = Path(project, "docs", run.relative_to(runs), "index.md")
            page.parent.mkdir(parents=True)
            page.write_text(report(run))
        subprocess.run(
            [sys.executable, "-m", "mkdocs", "build", "-qd", site], cwd=project, check=True
        )
