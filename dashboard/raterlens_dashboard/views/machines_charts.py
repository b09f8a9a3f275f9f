"""Observed exact agreement against what independent raters would reach."""

import pandas as pd
import plotly.graph_objects as go

from raterlens import Analysis
from raterlens_dashboard.views import machines
from raterlens_dashboard.views.common.canvas import canvas, literal, status_style
from raterlens_dashboard.views.common.palette import GREY, ORANGE
from raterlens_dashboard.views.common.side_by_side import is_crowd

_HIDDEN_DOTS = "Of dots that would hide each other, only the one with most shared work is drawn."
_DOTS_ACROSS = 40
"""About as many as fit side by side in a chart."""
_MARGIN = 0.03
_MOST_NAMED = 6
_AXES = ["exact_expected", "exact"]
_NEAR_A_FLAG = {"color": ORANGE, "symbol": "diamond-open", "size": 8}


def by_rater(result: Analysis) -> go.Figure | None:
    """Each rater's observed against expected agreement."""
    table = machines.machine_raters(result)
    return _against_expected(table.assign(name=table.index, responses=table["shared"]))


def by_pair(result: Analysis) -> go.Figure | None:
    """Each pair's observed against expected agreement; None if all share too little to draw."""
    if not machines.has_busy_pairs(result):
        return None
    table = machines.machine_pairs(result).reset_index()
    return _against_expected(table.assign(name=table["rater"] + " & " + table["partner"]))


def small_print(result: Analysis) -> str:
    """How to read the two charts."""
    has_crowd = is_crowd(result.raters) or is_crowd(machines.machine_pairs(result))
    return f"{machines.CAUTION} {_HIDDEN_DOTS}" if has_crowd else machines.CAUTION


def _against_expected(table: pd.DataFrame) -> go.Figure | None:
    """A dot for each row. In a crowd, those that another hides are left out unless flagged."""
    table = table.dropna(subset=_AXES)
    if table.empty:
        return None
    figure = canvas(
        400,
        xaxis={"title": "Expected of independent raters", "tickformat": ".0%"},
        yaxis={"title": "Same score, observed", "tickformat": ".0%"},
    )
    flagged, near = table["status"] != "", table["remark"] != ""
    plain = _in_sight(table[~flagged & ~near], table)
    marker = status_style("fine", len(table))["marker"]
    _add_points(figure, plain, "fine", name="Not flagged", opacity=0.85, marker=marker)
    for remark, rows in table[near].groupby("remark"):
        _add_points(figure, _in_sight(rows, table), "flagged", name=remark, marker=_NEAR_A_FLAG)
    _add_points(figure, table[flagged], "flagged", **_labels(table["name"][flagged]))
    ends = [table["exact_expected"].min() - _MARGIN, table["exact_expected"].max() + _MARGIN]
    return figure.add_scatter(
        x=ends,
        y=ends,
        mode="lines",
        line={"color": GREY, "dash": "dash", "width": 1.5},
        name="As expected",
        hoverinfo="skip",
    )


def _in_sight(rows: pd.DataFrame, everyone: pd.DataFrame) -> pd.DataFrame:
    """The rows or, in a crowd, the one that shares most in each dot's worth of the chart."""
    if not is_crowd(everyone):
        return rows
    span = (everyone[_AXES].max() - everyone[_AXES].min()).clip(lower=2 * _MARGIN)
    rows = rows.sort_values(["responses", "name"], ascending=[False, True])
    return rows[~(rows[_AXES] / span * _DOTS_ACROSS).round().duplicated()]


def _labels(names: pd.Series) -> dict[str, object]:
    if len(names) > _MOST_NAMED:
        return {}
    sides = [("top center", "bottom center")[i % 2] for i in range(len(names))]
    return {"mode": "markers+text", "text": literal(names, longest=28), "textposition": sides}


def _add_points(figure: go.Figure, table: pd.DataFrame, status: str, **style: object) -> None:
    if not table.empty:
        figure.add_scatter(
            x=table["exact_expected"],
            y=table["exact"],
            hovertext=literal(table["name"]),
            cliponaxis=False,
            customdata=table["responses"],
            hovertemplate="%{hovertext}<br>%{y:.1%} observed, %{x:.1%} expected"
            "<br>%{customdata:,} shared responses<extra></extra>",
            **(status_style(status, len(table)) | {"mode": "markers"} | style),
        )
