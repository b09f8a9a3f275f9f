"""Each rater's typical error, rank and level."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterlens import Analysis
from raterlens_dashboard.views import leaderboard
from raterlens_dashboard.views.common.canvas import canvas, status_style
from raterlens_dashboard.views.common.glossary import STATUSES
from raterlens_dashboard.views.common.palette import BLUE
from raterlens_dashboard.views.common.side_by_side import (
    add_dots,
    add_series,
    add_stems,
    divided,
    is_crowd,
    raters_axis,
)


def ranking(result: Analysis) -> go.Figure | None:
    """Each rater's typical error, give or take two standard errors, best first."""
    table = leaderboard.ranked(result).dropna(subset="typical_error")
    if table.empty:
        return None
    error, margin = table["typical_error"], 2 * table["typical_error_se"]
    figure = _panel(table, "best", "Typical error, in points")
    add_stems(figure, (error - margin).clip(lower=0), error + margin)
    return add_by_status(divided(figure, table), table, "typical_error")


def rank_ranges(result: Analysis) -> go.Figure:
    """The ranks that each rater could hold."""
    table = leaderboard.ranked(result).dropna(subset="rank")
    figure = divided(_panel(table, "best", "Rank"), table)
    last = int(np.max(table["rank_high"].to_numpy(), initial=1))
    margin = max(0.5, last / 30)
    ticks = {"tick0": 1, "dtick": last // 6 + 1, "tickformat": ",d"}
    figure.update_yaxes(range=[last + margin, 1 - margin], **ticks)
    add_stems(figure, table["rank_low"], table["rank_high"])
    add_by_status(figure, table, "rank")
    return figure.update_traces(
        hovertemplate="%{hovertext}: %{y}", selector=lambda trace: trace.hoverinfo != "skip"
    )


def levels(result: Analysis) -> go.Figure | None:
    """Each rater's points above or below colleagues; None unless all can be compared."""
    table = result.raters.dropna(subset="level").sort_values("level", kind="stable")
    if table["compared_group"].nunique() != 1:
        return None
    figure = _panel(table, "harshest", "Points above the usual").update_yaxes(nticks=7)
    add_stems(figure, table["level"] * 0, table["level"])
    return add_by_status(figure, table, "level")


def _panel(table: pd.DataFrame, first: str, title: str) -> go.Figure:
    return canvas(
        340, xaxis=raters_axis(table, first), yaxis={"title": title, "rangemode": "tozero"}
    )


def add_by_status(figure: go.Figure, table: pd.DataFrame, key: str) -> go.Figure:
    if is_crowd(table):
        add_series(figure, table[key], name="All raters", marker={"color": BLUE})
    # The flagged are drawn last, so that nothing hides them.
    for status in ["flagged"] if is_crowd(table) else reversed(STATUSES):
        values = table[key].where(table["status"] == status)
        add_dots(figure, values, **status_style(status, len(table)))
    return figure
