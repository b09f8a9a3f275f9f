"""The fair averages, the variable map and the category curves."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterlens import Analysis
from raterlens_dashboard.views import rasch
from raterlens_dashboard.views.common.canvas import canvas, dot_size, literal
from raterlens_dashboard.views.common.glossary import term
from raterlens_dashboard.views.common.palette import BLUE, GREY, SERIES, SKY
from raterlens_dashboard.views.common.side_by_side import (
    add_series,
    add_stems,
    is_crowd,
    raters_axis,
)

_ROWS = 40
_LONGEST_LABEL = 24
_TITLES = {
    "response": "Responses: better ↑",
    "rater": "Raters: harsher ↑",
    "task": "Tasks: harder ↑",
    "criterion": "Criteria: harder ↑",
}


def variable_map(result: Analysis, group: int | None) -> go.Figure | None:
    """Every facet on one ruler of logits, with the raters of one linked group."""
    assert result.rasch is not None
    measures = {
        facet: known
        for facet in _TITLES
        if facet in result.rasch.facets
        and len(known := rasch.measurement(result, facet, group)["measure"].dropna())
    }
    if not measures:
        return None
    # A few outlying responses would squeeze the rest, so they join the end rows.
    if "response" in measures:
        measures["response"] = measures["response"].clip(
            *measures["response"].quantile([0.005, 0.995])
        )
    edges = np.histogram_bin_edges(pd.concat(measures), bins=_ROWS)
    figure = canvas(620, yaxis={"title": "Logits"}, showlegend=False, bargap=0.1)
    for column, (facet, values) in enumerate(measures.items()):
        axis = {
            "domain": [(column + 0.03) / len(measures), (column + 0.97) / len(measures)],
            "title": {"text": _TITLES[facet]},
            "side": "top",
            "anchor": "y",
            "showticklabels": False,
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
            "range": None if facet == "response" else [-0.12, 1],
        }
        figure.update_layout({f"xaxis{column + 1}": axis})
        traces = [_histogram(values, edges)] if facet == "response" else _swarm(values, edges)
        figure.add_traces([trace.update(xaxis=f"x{column + 1}") for trace in traces])
    return figure


def category_curves(result: Analysis, scale: str) -> go.Figure:
    """How likely each score is, with the score written at its curve's peak."""
    assert result.rasch is not None
    curves = result.rasch.curves(scale)
    figure = canvas(
        xaxis={"title": "Quality of the work, less severity and difficulty (logits)"},
        yaxis={"title": "Chance of the score", "tickformat": ".0%", "range": [0, 1.1]},
        showlegend=False,
    )
    for position, (score, chance) in enumerate(curves.items()):
        label = literal([score if isinstance(score, str) else f"{score:g}"])[0]
        figure.add_scatter(
            x=curves.index,
            y=chance,
            mode="lines",
            name=f"Score {label}",
            line={"color": SERIES[position % len(SERIES)], "width": 2.5},
            hovertemplate="%{y:.0%} at %{x:.1f} logits",
        )
        figure.add_annotation(
            x=chance.idxmax(), y=chance.max(), text=f"<b>{label}</b>", showarrow=False, yshift=11
        )
    return figure


def _histogram(measures: pd.Series, edges: np.ndarray) -> go.Bar:
    return go.Bar(
        x=np.histogram(measures, edges)[0],
        y=(edges[:-1] + edges[1:]) / 2,
        orientation="h",
        marker={"color": SKY},
        hovertemplate="%{x:,} near %{y:.1f} logits<extra></extra>",
    )


def _swarm(measures: pd.Series, edges: np.ndarray) -> list[go.Scatter]:
    """A dot for each, side by side where they are close, and the names beside each row."""
    row = np.digitize(measures, edges[1:-1])
    rows, middles = measures.groupby(row), (edges[:-1] + edges[1:]) / 2
    gap = min(0.04, 0.4 / rows.size().max())
    dots = go.Scatter(
        x=rows.cumcount() * gap,
        y=middles[row],
        customdata=measures,
        mode="markers",
        marker={"color": BLUE, "size": 8 if gap > 0.02 else 4},
        hovertext=literal(measures.index),
        hovertemplate="%{hovertext}: %{customdata:+.2f}<extra></extra>",
    )
    names = go.Scatter(
        x=(rows.size() - 1) * gap + 0.04,
        y=middles[np.unique(row)],
        mode="text",
        text=[_row_label(members.index) for _, members in rows],
        textposition="middle right",
        textfont={"size": 11},
        hoverinfo="skip",
    )
    return [dots, names]


def _row_label(names: pd.Index) -> str:
    """The names, or just how many there are if they would not fit."""
    label = ", ".join(names)
    if len(names) > 1 and len(label) > _LONGEST_LABEL:
        return f"({len(names)})"
    return literal([label], _LONGEST_LABEL)[0]


def fair_averages(result: Analysis, group: int | None) -> go.Figure | None:
    """What each rater of one linked group gave, and would give to average work."""
    table = rasch.measurement(result, "rater", group).dropna(subset="fair_average")
    if table.empty:
        return None
    # A point at least, so that a trifle does not fill the chart.
    about = {"include": [table["fair_average"].median() + side for side in (-0.5, 0.5)]}
    figure = canvas(
        xaxis=raters_axis(table, "harshest"),
        yaxis={"title": "Score points", "autorangeoptions": about},
    )
    if not is_crowd(table):
        add_stems(figure, table["observed_average"], table["fair_average"])
    markers = {
        "observed_average": {"color": GREY, "symbol": "square-open"},
        "fair_average": {"color": BLUE, "symbol": "circle"},
    }
    for key, marker in markers.items():
        style = marker | {"size": dot_size(len(table))}
        add_series(figure, table[key], name=term(key).label, marker=style)
    return figure
