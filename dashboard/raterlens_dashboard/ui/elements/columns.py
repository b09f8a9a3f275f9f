"""How a table's columns are headed, formatted, sized and pinned."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from raterlens_dashboard.views.common.glossary import STATUSES, VERDICTS, Style, term

_NUMBER_FORMATS: dict[Style, dict[str, Any]] = {
    "count": {"format": "%,d"},
    "share": {"format": "percent", "step": 0.001},
    "decimal": {"format": "%.2f"},
    "signed": {"format": "%+.2f"},
    "tenths": {"format": "%,.1f"},
    "score": {"format": "localized"},
}
_WIDTHS = {
    "status": 130,
    "concerns": 165,
    "remark": 240,
    "flag_history": 280,
    "detail": 500,
    "message": 760,
    "hand_out": 480,
    "reason": 420,
    "lines": 380,
    "verdict": 140,
    "why_queued": 460,
    "why_checked": 520,
    "scores_given": 340,
}
"""The grid sizes a column from a sample of its rows, which cuts off rare long values."""
STATUS_COLOURS: dict[str, Any] = {
    "flagged": "orange",
    "fine": "blue",
    "too few to tell": "gray",
    "not judged": "violet",
}
_MOST_UNPINNED = 3
_NAMES = ("rater", "partner", "response", "team", "task", "criterion", "figure", "standard")
LONG_NAME = 24
"""Past this, a name must not push the figures beside it out of view."""


def column_config(shown: pd.DataFrame, buttons: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Each column's configuration. The names that tell the rows apart stay in view.

    `buttons` pairs each column that can be clicked with the key of its clicks.
    """
    clicks = dict(buttons)
    pinned = _row_names(shown) if len(shown.columns) > _MOST_UNPINNED else []
    # The grid lets go of pinned columns that leave no room, if it knows their width.
    widths = _WIDTHS | {
        key: 30 + 8 * int(shown[key].str.len().max()) for key in pinned if _is_long(shown[key])
    }
    if "response" in shown and _is_long(shown["response"]):
        widths["response"] = 180 if "why_queued" in shown else 320
    return {
        key: _names(key, clicks[key], key in pinned, widths.get(key))
        if key in clicks
        else _column(key, key in pinned, widths.get(key))
        for key in shown.columns
    }


def _row_names(shown: pd.DataFrame) -> list[str]:
    """The columns up to the first that names a row, or both names of a pair."""
    keys = list(shown.columns[:2])
    if keys == ["rater", "partner"] or (keys[0] not in _NAMES and keys[1] in _NAMES):
        return keys
    return keys[:1]


def _is_long(names: pd.Series) -> bool:
    return bool(names.astype("str").str.len().max() > LONG_NAME)


def _names(key: str, click: str, pinned: bool, width: int | None) -> Any:
    """A column of names as buttons, since a link would open a new tab and so lose an upload."""
    return st.column_config.ButtonColumn(
        term(key).label,
        help="Click a name for that rater's page.",
        pinned=pinned,
        width=width,
        alignment="left",
        type="primary",
        key=click,
    )


def _column(key: str, pinned: bool, width: int | None) -> Any:
    entry = term(key)
    shared: dict[str, Any] = {"label": entry.label, "help": entry.meaning or None, "pinned": pinned}
    shared["width"] = width
    if key == "status":
        return st.column_config.MultiselectColumn(
            **shared, options=list(STATUSES.values()), color=list(STATUS_COLOURS.values())
        )
    if key == "verdict":
        return st.column_config.MultiselectColumn(
            **shared, options=list(VERDICTS.values()), color=["orange", "gray", "blue"]
        )
    if entry.style not in _NUMBER_FORMATS:
        return st.column_config.Column(**shared)
    # Headings are always on the left, so in a wide column a number on the right looks misplaced.
    return st.column_config.NumberColumn(**shared, **_NUMBER_FORMATS[entry.style], alignment="left")
