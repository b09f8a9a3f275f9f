"""The change between two administrations, split into the standard's part and the cohort's."""

import pandas as pd
import plotly.graph_objects as go

from raterlens import Comparison
from raterlens_dashboard.views.common.canvas import canvas, dot_size, literal
from raterlens_dashboard.views.common.palette import BLUE, GREY, ORANGE, SKY
from raterlens_dashboard.views.common.side_by_side import add_series, add_stems, raters_axis

TITLE = "What moved the scores"
CAPTION = "The standard and the candidates add up to the mean score. Lines are 95% intervals."


def parts(found: Comparison) -> go.Figure | None:
    """A bar for the mean's change, each of its two parts, and each criterion's shift."""
    if pd.isna(found.shift):
        return None
    bars = [
        ("The mean score", found.change, found.change_high - found.change, GREY),
        ("The candidates", found.cohort, found.cohort_high - found.cohort, SKY),
        ("The standard", found.shift, found.shift_high - found.shift, BLUE),
    ]
    criteria = found.criteria.dropna() if len(found.criteria) > 1 else found.criteria[:0]
    names = [f"on {name}" for name in literal(criteria.index, 24)]
    reach = criteria["shift_high"] - criteria["shift"]
    bars += zip(names, criteria["shift"], reach, [BLUE] * len(names), strict=True)
    labels, sizes, reaches, colours = zip(*(bar for bar in bars if pd.notna(bar[1])), strict=True)
    places = list(range(len(labels)))
    figure = canvas(
        100 + 40 * len(labels),
        xaxis={"title": "Change, in points"},
        yaxis={"tickvals": places, "ticktext": labels, "autorange": "reversed"},
        margin={"t": 10, "l": 130},
    )
    figure.add_vline(0, line={"color": GREY, "width": 1})
    return figure.add_bar(
        x=sizes,
        y=places,
        orientation="h",
        width=0.6,
        marker_color=colours,
        error_x={"array": reaches, "color": ORANGE},
        hovertemplate="%{x:+.2f} points<extra></extra>",
    )


def returning(found: Comparison) -> go.Figure | None:
    """How far each returning rater's own standard has moved, the lowest first."""
    table = found.raters.dropna(subset="own_shift").sort_values("own_shift", kind="stable")
    if table.empty:
        return None
    points = {"title": "Change, in points", "rangemode": "tozero", "zeroline": True}
    figure = canvas(320, xaxis=raters_axis(table, "lowest"), yaxis=points, showlegend=False)
    add_stems(figure, table["own_shift"] * 0, table["own_shift"])
    add_series(figure, table["own_shift"], "Shift", {"color": BLUE, "size": dot_size(len(table))})
    return figure
