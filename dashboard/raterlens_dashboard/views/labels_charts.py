"""Each rater's matches, the labels that are confused, and the certainty of the consensus."""

import plotly.graph_objects as go

from raterlens import Analysis
from raterlens_dashboard.views import leaderboard
from raterlens_dashboard.views.common.canvas import canvas, literal
from raterlens_dashboard.views.common.palette import BLUE
from raterlens_dashboard.views.common.side_by_side import add_stems, divided, raters_axis
from raterlens_dashboard.views.leaderboard_charts import add_by_status

_MOST_BARS = 12
_BINS = 10


def match_gaps(result: Analysis) -> go.Figure | None:
    """Each rater's matches less colleagues', give or take two standard errors, best first."""
    table = leaderboard.ranked(result).dropna(subset="match_gap")
    if table.empty:
        return None
    gap, margin = table["match_gap"], 2 * table["match_gap_se"]
    yaxis = {"title": "Matches against colleagues", "tickformat": "+.0%", "zeroline": True}
    figure = canvas(340, xaxis=raters_axis(table, "best"), yaxis=yaxis)
    add_stems(figure, gap - margin, gap + margin)
    return add_by_status(divided(figure, table), table, "match_gap")


def confusions(result: Analysis) -> go.Figure | None:
    """The pairs of labels that readers split between most often."""
    if (table := result.confusions.head(_MOST_BARS)).empty:
        return None
    item = (table["task"] + " " + table["criterion"]).str.strip()
    names = (item + ": ").where(item != "", "") + table["label"] + " or " + table["other_label"]
    places = list(range(len(table)))
    figure = canvas(
        90 + 26 * len(table),
        margin={"t": 10, "b": 50},
        xaxis={"title": "Pairs of reads that split"},
        yaxis={"tickvals": places, "ticktext": literal(names, 44), "autorange": "reversed"},
    )
    style = {"marker_color": BLUE, "hovertemplate": "%{x:,}<extra></extra>"}
    return figure.add_bar(x=table["splits"], y=places, orientation="h", **style)


def certainty(result: Analysis) -> go.Figure | None:
    """How many consensus labels have each certainty."""
    if (known := result.consensus["certainty"].dropna()).empty:
        return None
    counts = (known * _BINS).astype(int).clip(upper=_BINS - 1).value_counts().sort_index()
    figure = canvas(
        260,
        margin={"t": 20, "b": 50},
        xaxis={"title": "Certainty", "tickformat": ".0%", "range": [0, 1]},
        yaxis={"title": "Labels"},
    )
    style = {"marker_color": BLUE, "hovertemplate": "%{y:,}<extra></extra>"}
    return figure.add_bar(x=(counts.index + 0.5) / _BINS, y=counts, width=0.9 / _BINS, **style)
