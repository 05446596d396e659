"""The one way from results to a figure, for the command line and for Python."""

from matplotlib.figure import Figure

from sitegen.comparison.results import Results
from sitegen.errors import SitegenError
from sitegen.exports.figures.across_tasks import intervals_figure, profile_figure
from sitegen.exports.figures.curves import curves_figure
from sitegen.exports.figures.options import FigureOptions
from sitegen.exports.figures.panels import AnalysisOf, panels
from sitegen.exports.figures.style import in_our_style
from sitegen.exports.tables import aggregates_of


def draw(
    results: Results, analysis_of: AnalysisOf, options: FigureOptions, normalize: str
) -> tuple[Figure, list[str]]:
    """Returns the figure, and notes for its caption. A method has one colour in every kind."""
    if not options.aggregate:
        found, notes = panels(results, analysis_of, options.metrics, options.smooth, options.x)
        with in_our_style():
            return curves_figure(found, options), notes
    (study, across), *others = aggregates_of(results, normalize).items()
    if others:
        raise SitegenError("These runs are several studies. Choose the runs of one with --include.")
    styles = {method: style for style, method in enumerate(study.methods)}
    make = profile_figure if options.aggregate == "profile" else intervals_figure
    with in_our_style():
        return make(across, styles, options), across.notes
