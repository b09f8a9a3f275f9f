"""Each rater's bias in one group of candidates."""

import plotly.graph_objects as go

from raterlens import Analysis
from raterlens_dashboard.views import fairness
from raterlens_dashboard.views.common.canvas import canvas, dot_size, status_style
from raterlens_dashboard.views.common.palette import BLUE, GREY
from raterlens_dashboard.views.common.side_by_side import (
    add_dots,
    add_series,
    add_stems,
    raters_axis,
)

CAPTION = "Below the line, the group gets less. By chance, 1 grey interval in 20 misses the line."


def by_rater(result: Analysis, trait: str, group: str) -> go.Figure:
    """Each rater's bias with its interval, the lowest first."""
    table = fairness.of_group(result, trait, group)
    figure = canvas(340, xaxis=raters_axis(table, "lowest"), yaxis={"title": "Bias, in points"})
    figure.add_hline(0, line={"color": GREY, "width": 1})
    add_stems(figure, table["bias_low"], table["bias_high"])
    others = table["bias"].mask(table["flagged"])
    add_series(figure, others, "Not flagged", {"color": BLUE, "size": dot_size(len(table))})
    flagged = table["bias"].where(table["flagged"])
    add_dots(figure, flagged, **status_style("flagged", len(table)))
    return figure
