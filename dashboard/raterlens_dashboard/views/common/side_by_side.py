"""The parts of a chart that has the raters side by side.

A crowd's dots and stems would merge, and each costs the browser time, so they become a line and
a band.
"""

from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterlens_dashboard.views.common.canvas import MOST_LABELS, canvas, literal, name_axis
from raterlens_dashboard.views.common.palette import GREY

_FAINT = "rgba(135,149,163,0.4)"
_TITLED_SHARE = 0.12
"""A narrower group has no room for its title."""


def divided(figure: go.Figure, table: pd.DataFrame) -> go.Figure:
    """The figure with a rule and a title for each compared group, if there are several."""
    sizes = table["compared_group"].value_counts().sort_index()
    if len(sizes) < 2:
        return figure
    starts = sizes.cumsum() - sizes - 0.5
    rule = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY, "width": 1}}
    title = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    return figure.update_layout(
        shapes=[rule | {"x0": x, "x1": x} for x in starts.iloc[1:]],
        annotations=[
            title | {"x": start + size / 2, "text": f"Group {number:.0f}"}
            for number, start, size in zip(sizes.index, starts, sizes, strict=True)
            if size >= _TITLED_SHARE * len(table)
        ],
        legend_y=1.1,
        margin_t=64,
    )


def raters_axis(table: pd.DataFrame, first: str) -> dict[str, object]:
    """An axis of the table's raters. `first` says who leads it, such as "harshest"."""
    return name_axis(table.index, f"Raters, {first} first (point at one for the name)")


def is_crowd(raters: Sized) -> bool:
    """Whether there are too many raters to name each."""
    return len(raters) > MOST_LABELS


def add_series(
    figure: go.Figure, values: pd.Series, name: str, marker: dict[str, Any], width: float = 2
) -> None:
    """Adds dots, or a line of this `width` where most of a crowd have a value."""
    line = {"mode": "lines", "line": {"color": marker["color"], "width": width}}
    is_line = is_crowd(values) and values.notna().mean() > 0.5
    add_dots(figure, values, name=name, **(line if is_line else {"marker": marker}))


def add_dots(figure: go.Figure, values: pd.Series, **style: object) -> None:
    known = values.notna().to_numpy()
    if known.any():
        figure.add_scatter(
            x=np.flatnonzero(known),
            y=values[known],
            hovertext=literal(values.index[known]),
            hovertemplate="%{hovertext}: %{y:.2f}",
            **({"mode": "markers"} | style),
        )


def add_stems(figure: go.Figure, low: pd.Series, high: pd.Series, name: str = "") -> None:
    known = np.flatnonzero(low.notna() & high.notna())
    if not len(known):
        return
    ends = np.column_stack([low, high])[known]
    if is_crowd(low):
        outline = {"x": np.r_[known, known[::-1]], "y": np.r_[ends[:, 0], ends[::-1, 1]]}
        shape = outline | {"fill": "toself", "fillcolor": _FAINT, "line": {"width": 0}}
    else:
        broken = np.column_stack([ends, np.full(len(known), np.nan)]).ravel()
        shape = {"x": np.repeat(known, 3), "y": broken, "line": {"color": _FAINT, "width": 3}}
    figure.add_scatter(**shape, mode="lines", name=name, showlegend=bool(name), hoverinfo="skip")


def stacked_shares(
    shares: pd.DataFrame, colours: Mapping[str, str], rows: str, longest: int = 16
) -> go.Figure | None:
    """A bar for each row, divided by column, those with least of the first column first.

    `rows` names the rows, such as "Raters", and a name is cut to `longest`. None if the first
    column is blank.
    """
    first = shares.columns[0]
    shares = shares.dropna(subset=first).sort_values(first, kind="stable")
    if shares.empty:
        return None
    title = f"{rows}, fewest matches first (point at one for the name)"
    figure = canvas(
        340,
        xaxis=name_axis(shares.index, title, longest),
        yaxis={"title": "Share of scores", "tickformat": ".0%", "range": [0, 1]},
        barmode="stack",
        legend_traceorder="normal",
        showlegend=True,
    )
    names = {"hovertext": literal(shares.index), "hovertemplate": "%{hovertext}: %{y:.0%}"}
    for part, values in shares.items():
        shown, colour = names | {"y": values.to_numpy(), "name": part}, colours[str(part)]
        if is_crowd(shares):
            figure.add_scatter(**shown, mode="none", stackgroup="all", fillcolor=colour)
        else:
            figure.add_bar(**shown, marker={"color": colour, "line": {"width": 0}})
    return figure
