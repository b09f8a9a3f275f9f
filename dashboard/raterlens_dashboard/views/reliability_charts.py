"""The estimates of each rater's reliability, side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterlens import Analysis
from raterlens_dashboard.views import attention, leaderboard, reliability
from raterlens_dashboard.views.common.canvas import canvas, dot_size, literal, status_style
from raterlens_dashboard.views.common.glossary import term
from raterlens_dashboard.views.common.palette import BLUE, GREEN, GREY, ORANGE, PINK
from raterlens_dashboard.views.common.side_by_side import (
    add_dots,
    add_series,
    add_stems,
    divided,
    is_crowd,
    raters_axis,
)

_ESTIMATE_MARKERS = {
    "mic": {"color": GREY, "symbol": "square-open"},
    "daf": {"color": GREEN, "symbol": "diamond-open"},
    "rit": {"color": PINK, "symbol": "x-thin-open"},
    "retest": {"color": ORANGE, "symbol": "star-open"},
    "reliability": {"color": BLUE, "symbol": "circle"},
}


def estimates(result: Analysis) -> go.Figure | None:
    """The estimates of each rater's reliability. One that is out of range sits on the edge."""
    table = leaderboard.ranked(result).loc[reliability.estimates(result).index]
    table = table.dropna(subset=list(_ESTIMATE_MARKERS), how="all")
    if table.empty:
        return None
    figure = canvas(
        400,
        xaxis=raters_axis(table, "most reliable"),
        # Estimates that are all alike would otherwise be spread over the whole height.
        yaxis={"title": "Reliability", "autorangeoptions": {"include": [0.6, 1]}},
    )
    add_stems(figure, table["reliability_low"], table["reliability_high"], "95% interval")
    size = max(dot_size(len(table)) - 2, 3)
    for key, marker in _ESTIMATE_MARKERS.items():
        values = table[key]
        # These two are correlations, which may well be negative.
        if key not in ("mic", "retest"):
            values = values.mask(reliability.is_out_of_range(values))
        style = marker | {"size": size, "line": {"width": 1.5, "color": marker["color"]}}
        add_series(figure, values, term(key).label, style, 3 if key == "reliability" else 1)
    if is_crowd(table):
        is_noisy = table.index.isin(attention.ongoing(reliability.noise_flags(result))["rater"])
        add_dots(
            figure, table["reliability"].where(is_noisy), **status_style("flagged", len(table))
        )
    _add_out_of_range(figure, table[["daf", "rit"]])
    return divided(figure, table)


def _add_out_of_range(figure: go.Figure, table: pd.DataFrame) -> None:
    values = table.reset_index(drop=True).melt(ignore_index=False)
    values = values[reliability.is_out_of_range(values["value"])]
    if not values.empty:
        figure.add_scatter(
            x=values.index,
            y=np.where(values["value"] > 1, 1.03, -0.03),
            hovertext=literal(table.index[values.index]),
            text=[term(key).label for key in values["variable"]],
            customdata=values["value"],
            hovertemplate="%{hovertext}: %{text} %{customdata:.2f}",
            mode="markers",
            marker={"color": ORANGE, "symbol": "asterisk-open", "size": dot_size(len(table))},
            name="Out of range",
        )
