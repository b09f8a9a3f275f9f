"""Figures over time. Periods stand side by side, so that nights and weekends take no room."""

from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterlens import Analysis
from raterlens_dashboard.views.common.canvas import canvas, literal
from raterlens_dashboard.views.common.glossary import term
from raterlens_dashboard.views.common.palette import BLUE, GREEN, GREY, ORANGE, VIOLET
from raterlens_dashboard.views.common.sentences import who

CAPTIONS = {
    "exact": ("Agreement", "Scores equal to the partner's"),
    "distance": ("Disagreement", "Points from the partner's score"),
    "mean": ("Mean score", "Kinder scoring raises it, and so do better papers"),
    "gap": ("Level", "Points above or below partners; bars show the doubt"),
    "pace": ("Pace", "Typical seconds from one paper to the next"),
    "validity_exact": ("Matching the key", "Scores equal to the key"),
    "validity_bias": ("Level against the key", "Points above or below the key"),
    "validity_distance": ("Distance from the key", "The mean size of a miss, in points"),
}
FEW = 10
HOLLOW = f"A hollow dot rests on fewer than {FEW} reads. Periods without ratings are left out."
BESIDE_EVERYONE = "Blue is this rater, and grey is everyone: look for a stretch where they part."
_RESTS_ON = {"mean": "reads", "pace": "reads"} | {
    key: "validity_reads" for key in CAPTIONS if key.startswith("validity")
}
_MOST_TICKS = 5
Marks = tuple[tuple[pd.Timestamp, str], ...]
"""When each of the log's actions was taken, and its name."""


def against_peers(
    result: Analysis, name: str | None = None, marks: Marks = ()
) -> dict[str, go.Figure]:
    """Charts over time of the pool, or of one rater beside it, by figure."""
    agreement = "exact" if pd.notna(result.summary["exact"]) else "distance"
    if name is not None and result.raters["shared"][name] < 2 * FEW:
        # A read or two in each period would zigzag between none and all.
        return _charts(result, name, ("mean", "pace"), marks)
    return _charts(result, name, (agreement, "mean" if name is None else "gap", "pace"), marks)


def against_key(
    result: Analysis, name: str | None = None, marks: Marks = ()
) -> dict[str, go.Figure]:
    """Charts over time of scores on validity papers, by figure."""
    match = "validity_exact" if pd.notna(result.summary["validity_exact"]) else "validity_distance"
    return _charts(result, name, (match, "validity_bias"), marks)


def _charts(
    result: Analysis, name: str | None, keys: tuple[str, ...], marks: Marks
) -> dict[str, go.Figure]:
    """A chart for each figure that is known in two periods or more."""
    pool = own = result.trend()
    if name is not None:
        if (own := result.trend(name)).empty:
            return {}
        pool = pool.loc[own.index[0] : own.index[-1]]
        own = own.reindex(pool.index)
    starts, charts = pd.DatetimeIndex(pool.index), {}
    for key in (key for key in keys if key in own and own[key].count() > 1):
        figure = charts[key] = _frame(starts, key)
        if name is None:
            _line(figure, pool, key, "Everyone", BLUE)
            continue
        if key in pool:
            _line(figure, pool, key, "Everyone", GREY)
        _line(figure, own, key, literal([who(name, "Rater")], longest=24)[0], BLUE)
        for flag in result.rater(name).flags.dropna(subset="began").to_dict("records"):
            _mark_stretch(figure, starts, flag["began"], flag["ended"])
        _mark_actions(figure, starts, marks)
    return charts


def _frame(starts: pd.DatetimeIndex, key: str) -> go.Figure:
    style, ticks = term(key).style, slice(None, None, -(-len(starts) // _MOST_TICKS))
    figure = canvas(
        height=248,
        margin={"l": 48, "t": 18, "b": 52},
        showlegend=False,
        xaxis={
            # An hour is named at its start, and a day at its middle.
            "tickvals": (np.arange(len(starts)) - 0.5 * (not starts.is_normalized))[ticks],
            "ticktext": _labels(starts, "<br>")[ticks],
            "tickangle": 0,
            "range": [-0.6, len(starts) - 0.5],
            "showgrid": False,
        },
        yaxis={
            "tickformat": ".0%" if style == "share" else "",
            "rangemode": "normal" if key == "mean" else "tozero",
        },
    )
    if style == "signed":
        figure.add_hline(0, line={"color": GREY, "width": 1})
    return figure


def _labels(starts: pd.DatetimeIndex, joint: str) -> list[str]:
    days = starts.normalize()
    parts = {
        "%H:%M": bool((starts != days).any()),
        "%d %b": days.nunique() > 1,
        "%Y": days.year.nunique() > 1,
    }
    return list(starts.strftime(joint.join(part for part, varies in parts.items() if varies)))


def _line(figure: go.Figure, table: pd.DataFrame, key: str, name: str, colour: str) -> None:
    reads, entry = table[_RESTS_ON.get(key, "compared")].fillna(0), term(key)
    facts = zip(_labels(pd.DatetimeIndex(table.index), ", "), table[key], reads, strict=True)
    bars: dict[str, Any] = {"thickness": 1, "width": 0, "color": colour}
    figure.add_scatter(
        y=table[key].to_numpy(),
        name=name,
        mode="lines" if colour == GREY else "lines+markers",
        line={"color": colour, "width": 1.5 if colour == GREY else 2},
        connectgaps=True,
        marker={"symbol": np.where(reads < FEW, "circle-open", "circle"), "size": 7},
        error_y={"array": 2 * table["gap_se"].to_numpy(), **bars} if key == "gap" else None,
        text=[f"From {when}: {entry.write(value)} ({n:,.0f} read)" for when, value, n in facts],
        hovertemplate="%{text}",
    )


def _mark_stretch(
    figure: go.Figure, starts: pd.DatetimeIndex, began: pd.Timestamp, ended: pd.Timestamp
) -> None:
    goes_on = pd.isna(ended)
    figure.add_vrect(
        x0=_place(starts, began),
        x1=len(starts) - 0.5 if goes_on else _place(starts, ended),
        fillcolor=ORANGE if goes_on else GREEN,
        opacity=0.15,
        line_width=0,
        layer="below",
        label={
            "text": "Flagged" if goes_on else "Flagged earlier",
            "textposition": "bottom right" if goes_on else "bottom center",
            "font": {"size": 11},
        },
    )


def _mark_actions(figure: go.Figure, starts: pd.DatetimeIndex, marks: Marks) -> None:
    """A line for each action. Of those at one place, the latest is named."""
    labels = {
        round(_place(starts, at), 1): label
        for at, label in sorted(marks, key=itemgetter(0))
        if at >= starts[0]
    }
    for place, label in labels.items():
        figure.add_vline(
            place,
            line={"color": VIOLET, "width": 2, "dash": "dot"},
            annotation={"text": label, "textangle": -90, "font": {"size": 11}},
            annotation_position="top left",
        )


def _place(starts: pd.DatetimeIndex, moment: pd.Timestamp) -> float:
    """A moment's position on the axis, where a period's dot stands at its middle."""
    period = int((starts <= moment).sum()) - 1
    length = (starts[1:] - starts[:-1]).min()
    return period - 0.5 + min((moment - starts[period]) / length, 1)
