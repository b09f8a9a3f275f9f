"""A rater's status, and flags as cards."""

from typing import Any

import pandas as pd
import streamlit as st

from raterlens import counted
from raterlens_dashboard.reports import table_files
from raterlens_dashboard.ui import downloads, links
from raterlens_dashboard.ui.elements.columns import LONG_NAME, STATUS_COLOURS
from raterlens_dashboard.ui.elements.tables import filtered_file_name, table, with_figures
from raterlens_dashboard.ui.elements.text import as_badge, literal, note, terms
from raterlens_dashboard.views import attention
from raterlens_dashboard.views.common import sentences
from raterlens_dashboard.views.common.glossary import STATUS_MEANINGS, STATUSES, flag_name

_MOST_CARDS = 6
_STATES = {
    "new": ("New", "notifications", "violet"),
    "in hand": ("In hand", "check", "gray"),
    "continues": ("Continues", "replay", "red"),
}


def download_flags(found: pd.DataFrame, file: str) -> None:
    """A button for what the flags' cards say."""

    def content() -> bytes:
        rows = found.assign(kind=attention.kinds(found).map(flag_name))
        rows = rows.filter(["rater", "partner", "kind", "message", "progress"])
        return table_files.as_shown(with_figures(rows))

    downloads.offer("Download the flags", content, filtered_file_name(file))


def status(key: str) -> None:
    st.badge(STATUSES[key], color=STATUS_COLOURS[key], help=STATUS_MEANINGS[key])


def flags(found: pd.DataFrame, on_page_of: str | None = None) -> None:
    """The most serious flags in full, with a way to each rater, and the rest one click away."""
    # An expander that hides a single flag saves no room.
    cards = len(found) if len(found) <= _MOST_CARDS + 1 else _MOST_CARDS
    rows = found.iloc[:cards].to_numpy(object)
    shown = [
        dict(zip(found, row, strict=True)) | {"kind": kind}
        for row, kind in zip(rows, attention.kinds(found), strict=False)
    ]
    waiting = [f for f in shown if pd.isna(f["ended"]) and f.get("state") != "in hand"]
    for flag in shown:
        _card(flag, any(flag is first for first in waiting[:1]), on_page_of)
    if len(found) > cards:
        _fold(found.iloc[cards:])
    if found["message"].str.contains("anchor paper").any():
        terms("anchor")


def _card(flag: dict[Any, Any], is_first: bool, on_page_of: str | None) -> None:
    is_over, state = pd.notna(flag["ended"]), flag.get("state")
    look = ("history", "green") if is_over else ("flag", "orange")
    heading = [as_badge(flag_name(flag["kind"]), *look)]
    if state in _STATES:
        heading.append(as_badge(*_STATES[state]))
    if on_page_of is not None and is_first:
        heading.insert(0, "**Do this first**")
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("\N{EN SPACE}".join(heading), width="stretch")
            for name in (flag["rater"], flag["partner"]):
                if pd.notna(name) and name != on_page_of:
                    _rater_link(name)
        st.text(flag["message"])
        if on_page_of is None:
            note(flag.get("progress", ""))


def _fold(rest: pd.DataFrame) -> None:
    which = "earlier" if rest["ended"].notna().all() else "current"
    which = "answered" if "state" in rest and all(rest["state"] == "in hand") else which
    with st.expander(counted(len(rest), "more flag")):
        rows = rest[["rater", "partner", "message"]].fillna("")
        table(rows, f"The other {which} flags", file=f"other {which} flags")


def _rater_link(name: str) -> None:
    st.page_link(
        links.RATER_PAGE,
        label=literal(f"Open {sentences.shortened(sentences.who(name), LONG_NAME)}"),
        icon=":material/arrow_forward:",
        icon_position="right",
        help=literal(name) if len(name) > LONG_NAME else None,
        query_params=links.address(name),
    )
