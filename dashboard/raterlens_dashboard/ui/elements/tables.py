"""Tables on a page, their search box, and their downloads."""

import weakref
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from raterlens import Analysis
from raterlens_dashboard.reports import table_files
from raterlens_dashboard.reports.exports import csv_bytes
from raterlens_dashboard.ui import downloads, links
from raterlens_dashboard.ui.elements.columns import column_config
from raterlens_dashboard.ui.elements.text import definitions, explain, note
from raterlens_dashboard.views.common import tables
from raterlens_dashboard.views.common.glossary import BLANK, term

Made = TypeVar("Made")
_made: dict[Hashable, Any] = {}

_CLICKED = ("rater", "partner")
_MOST_ROWS = 14
_ONE_LINE = {"detail": 80, "message": 120, "why_queued": 74, "scores_given": 54}
"""The characters that fit in the width of each column of long texts."""


def table(
    frame: pd.DataFrame,
    shows: str,
    result: Analysis | None = None,
    *,
    file: str = "",
    query: str = "",
    most: int | None = None,
) -> None:
    """A sortable table in the glossary's words, and the button that downloads it.

    With `result`, it says why cells are blank. `file` names the download of a table that the
    sidebar filters; without it the table is of the whole source. `query` is the search that
    chose the rows. Past `most`, rows are only in the download. The frame must not change later.
    """
    if len(frame):
        shown = _remembered(_shown, frame, most)
        clicks = {key: f"{key} in {shows}" for key in _CLICKED if key in shown}
        with st.container(gap="xxsmall"):
            grid(shown, shows, _remembered(column_config, shown, tuple(clicks.items())))
            with st.container(
                horizontal=True, horizontal_alignment="distribute", key=f"under table {shows}"
            ):
                _column_key(shown, shows)
                label = "Download" if len(shown) == len(frame) else f"Download all {len(frame):,}"
                name = filtered_file_name(file, query) if file else table_files.file_name([shows])
                downloads.offer(label, lambda: table_files.as_shown(_whole(frame)), name)
        if len(shown) < len(frame):
            note(f"These are the first {len(shown):,} of {len(frame):,}.")
        for click in filter(None, map(st.session_state.get, clicks.values())):
            links.go_to(click["label"].removeprefix("\N{WORD JOINER}"))
    if result is not None:
        explain(result, _remembered(tables.unexplained_blanks, frame))


def _remembered(make: Callable[..., Made], frame: pd.DataFrame, *choices: Hashable) -> Made:
    """`make(frame, *choices)`, kept for as long as the frame is, such as one of a study's."""
    if (key := (make, id(frame), choices)) not in _made:
        _made[key] = make(frame, *choices)
        weakref.finalize(frame, _made.pop, key, None)
    return _made[key]


def _whole(frame: pd.DataFrame) -> pd.DataFrame:
    return with_figures(frame).reset_index(drop=not any(frame.index.names))


def _shown(frame: pd.DataFrame, most: int | None) -> pd.DataFrame:
    shown = _tidied(_whole(frame).iloc[:most])
    return shown.assign(**{key: _labels(shown[key]) for key in _CLICKED if key in shown})


def filtered_file_name(file: str, query: str = "") -> str:
    """The table's name, then the search and the sidebar's filters that chose its rows."""
    parts = [file, f"matching {query}" if query.strip() else ""]
    if selection := st.session_state["view"].selection:
        chosen, period = selection.tasks + selection.criteria, selection.period
        ends = {"from": period.since, "until": period.until}
        parts += [f"{word} {end:%Y-%m-%d %H%M}" for word, end in ends.items() if end is not None]
        parts.append(f"only {' '.join(chosen)}" if chosen else "")
    return table_files.file_name(parts)


def _labels(names: pd.Series) -> pd.Series:
    """The names, guarded for use as buttons' labels.

    A button would take a leading ":material/x:" for an icon, and "[...]" for a menu.
    """
    return names.mask(names.str.startswith((":", "["), na=False), "\N{WORD JOINER}" + names)


def _column_key(frame: pd.DataFrame, shows: str) -> None:
    """Explains the columns on a click: a heading's help needs a pointer, which tablets lack."""
    if meanings := definitions(map(str, frame)):
        with st.popover(
            "What the columns mean", type="tertiary", icon=":material/help:", key=f"key to {shows}"
        ):
            st.markdown(meanings)


def grid(frame: pd.DataFrame, shows: str, config: Mapping[str, Any] | None = None) -> None:
    longest = {key: frame[key].astype("str").str.len().max() for key in _ONE_LINE if key in frame}
    wraps = any(length > _ONE_LINE[key] for key, length in longest.items())
    st.dataframe(
        frame,
        column_config=config,
        hide_index=True,
        placeholder=BLANK,
        # Text wraps only in tall rows.
        row_height=62 if wraps else None,
        height="content" if len(frame) <= _MOST_ROWS else (52 if wraps else 35) * _MOST_ROWS,
        alt=shows,
    )


def download(frame: pd.DataFrame, file_name: str, label: str) -> None:
    """A button for rows of the source, under the source's own headings."""
    downloads.offer(label, lambda: csv_bytes(frame), file_name)


def download_matrix(matrix: pd.DataFrame, file: str, label: str) -> None:
    """A button for the cells of a heatmap, whose headings are raters' names."""
    name = filtered_file_name(file)
    downloads.offer(label, lambda: csv_bytes(matrix.round(2).rename_axis("Rater")), name)


def search(key: str, label: str = "Find a rater") -> str:
    """What has been typed into a search box."""
    return st.text_input(
        label,
        key=key,
        placeholder=label,
        label_visibility="collapsed",
        icon=":material/search:",
        live=True,
        width=300,
    )


def with_figures(frame: pd.DataFrame) -> pd.DataFrame:
    """The table without its empty columns."""
    return frame.loc[:, (frame.notna() & (frame != "")).any()]


def _tidied(frame: pd.DataFrame) -> pd.DataFrame:
    """The table without the "-0.00" and "0.000" that the grid would print."""
    frame = frame.copy()
    for key, values in frame.items():
        if (entry := term(str(key))).style == "p":
            frame[key] = values.map(entry.write)
        elif entry.style == "share":
            # The grid cuts digits off, so two thirds would be 66.6%.
            frame[key] = values.round(3) * (1 + 1e-9)
        elif entry.style in ("signed", "decimal"):
            frame[key] = values.mask(values.between(-0.005, 0), 0)
    return frame
