"""What all the plotly charts have in common."""

from collections.abc import Iterable
from html import escape
from typing import Any

import plotly.graph_objects as go

from raterlens_dashboard.views.common.glossary import STATUSES
from raterlens_dashboard.views.common.palette import STATUS_COLOURS
from raterlens_dashboard.views.common.sentences import shortened

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtons": [["toImage", "resetScale2d"]],
}
MOST_LABELS = 60
_CROWD = 600
_SYMBOLS = {
    "flagged": "triangle-up",
    "fine": "circle",
    "too few to tell": "circle-open",
    "not judged": "diamond-open",
}


def canvas(height: int = 360, **layout: Any) -> go.Figure:
    """An empty figure that takes its text and background colours from where it is shown."""
    defaults = {
        "template": {"layout": {"hovermode": "closest"}},
        "height": height,
        # Room for the usual labels. Where they need more, plotly draws the whole chart again.
        "margin": {"l": 80, "r": 20, "t": 46, "b": 74},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "xaxis": {"automargin": True, "zeroline": False},
        "yaxis": {"automargin": True, "zeroline": False},
    }
    return go.Figure(layout=defaults).update_layout(**layout)


def literal(names: Iterable[str], longest: int = 60) -> list[str]:
    """Names escaped, since plotly reads text as HTML. Long ones keep both their ends."""
    return [escape(shortened(name, longest), quote=False) for name in names]


def name_axis(names: Iterable[str], crowded_title: str = "", longest: int = 16) -> dict[str, Any]:
    """An axis with a rater at 0, 1, 2, ..., so that names such as 007 and 7 never merge."""
    labels = literal(names, longest)
    crowded = len(labels) > MOST_LABELS
    margin = max(0.5, len(labels) / 100)
    return {
        "tickvals": [] if crowded else list(range(len(labels))),
        "ticktext": [] if crowded else labels,
        "tickmode": "array",
        "ticklabeloverflow": "allow",
        "autotickangles": [0, -45, -90],
        "range": [-margin, len(labels) - 1 + margin],
        "title": {"text": crowded_title if crowded else ""},
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
    }


def dot_size(dots: int) -> int:
    """The size of a marker, in pixels, among this many."""
    return 11 if dots <= MOST_LABELS else 6 if dots <= _CROWD else 3


def status_style(status: str, dots: int) -> dict[str, Any]:
    """The legend entry and marker of a status."""
    size = max(dot_size(dots) + 3, 11) if status == "flagged" else dot_size(dots)
    return {
        "name": STATUSES[status].split(" ", 1)[1],
        "marker": {"color": STATUS_COLOURS[status], "symbol": _SYMBOLS[status], "size": size},
        "showlegend": True,
    }
