"""The pieces that pages are made of. Text from the ratings passes through here as plain text."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from raterlens.analysis import Analysis
from raterlens_dashboard import sentences, tables
from raterlens_dashboard.exports import csv_bytes
from raterlens_dashboard.glossary import (
    BLANK,
    STATUS_MEANINGS,
    STATUSES,
    VERDICTS,
    Style,
    defined,
    flag_name,
    term,
)
from raterlens_dashboard.ui import downloads, links

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~$:@&=+-]|\.(?=[^\W\d])|(?<=\d)[.)](?=\s)")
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
    "detail": 500,
    "message": 760,
    "hand_out": 480,
    "reason": 420,
    "lines": 380,
    "verdict": 140,
    "why_queued": 460,
}
"""The grid sizes a column from a sample of its rows, which cuts off rare long values."""
_STATUS_COLOURS: dict[str, Any] = {
    "flagged": "orange",
    "fine": "blue",
    "too few to tell": "gray",
    "not judged": "violet",
}
_MOST_ROWS = 14
_MOST_UNPINNED = 10
_MOST_CARDS = 6
_LONG_NAME = 24
"""Past this, a name must not push the figures beside it out of view."""


def literal(text: str) -> str:
    """Text that Markdown shows as typed. The word joiner stops links that a backslash allows."""
    return _MARKUP.sub("\N{WORD JOINER}\\\\\\g<0>", " ".join(text.split()))


def lead(sentence: str) -> None:
    st.container(key="lead").text(sentence)


def note(sentence: str) -> None:
    if sentence:
        st.caption(literal(sentence))


def terms(*keys: str) -> None:
    """The words that a page cannot do without, explained in place."""
    st.caption(_definitions(keys))


def _definitions(keys: Iterable[str]) -> str:
    lines = (f"**{literal(label)}:** {literal(text)}" for label, text in defined(keys).items())
    return "  \n".join(lines)


def caution(sentence: str) -> None:
    if sentence:
        st.warning(literal(sentence), icon=":material/warning:")


def problem(message: str) -> None:
    st.error(literal(message), title="These ratings cannot be used", icon=":material/error:")


def stop_at(message: str, is_question: bool = False) -> NoReturn:
    if is_question:
        st.info(literal(message), title="A question waits on the Data page", icon=":material/help:")
    else:
        problem(message)
    st.page_link("app_pages/data.py", label="Go to the Data page", icon=":material/database:")
    st.stop()


def metrics(values: Mapping[str, Any]) -> None:
    with st.grid(max(len(values), 1), min_column_width=125):
        for key, value in values.items():
            entry = term(key)
            st.metric(entry.label, entry.write(value), help=entry.meaning, border=True)


def known_metrics(values: Mapping[str, Any]) -> None:
    metrics({key: value for key, value in values.items() if pd.notna(value)})


def explain(result: Analysis, blank: Iterable[str]) -> None:
    for sentence in sentences.blanks(result, blank):
        note(sentence)


def chart(figure: Any, shows: str) -> None:
    """Draws a plotly figure, if there was anything to draw."""
    if figure is not None:
        # Imported late so that the opening page does not wait for plotly.
        from raterlens_dashboard.charts.canvas import CONFIG

        # Without a height, the browser draws it a second time once it has measured the first.
        st.plotly_chart(figure, height=figure.layout.height, config=CONFIG, alt=shows, key=shows)


def table(frame: pd.DataFrame, shows: str, result: Analysis | None = None) -> None:
    """A sortable table in the glossary's words. With `result`, it says why cells are blank."""
    names = [str(name) for name in frame.index.names if name]
    shown = _tidied(frame).reset_index(drop=not names)
    if len(shown):
        long = any(_is_long(shown[key]) for key in names)
        # On a tablet, long names that are pinned leave no room to scroll the rest.
        scrolls = len(shown.columns) > _MOST_UNPINNED and not long
        config = {key: _column(key, pinned=scrolls and key in names) for key in shown.columns}
        clicks = {key: f"{key} in {shows}" for key in ("rater", "partner") if key in shown}
        config |= {key: _names(key, click, scrolls) for key, click in clicks.items()}
        if "why_checked" in shown:
            config["why_checked"]["width"] = "large"
        if "why_queued" in shown and _is_long(shown["response"]):
            config["response"]["width"] = 180
        with st.container(gap="xxsmall"):
            grid(shown.assign(**{key: _labels(shown[key]) for key in clicks}), shows, config)
            _column_key(shown, shows)
        for click in filter(None, map(st.session_state.get, clicks.values())):
            links.go_to(click["label"].removeprefix("\N{WORD JOINER}"))
    if result is not None:
        explain(result, tables.unexplained_blanks(frame))


def _labels(names: pd.Series) -> pd.Series:
    """A button would take a leading ":material/x:" for an icon, and "[...]" for a menu."""
    return names.mask(names.str.startswith((":", "["), na=False), "\N{WORD JOINER}" + names)


def _is_long(names: pd.Series) -> bool:
    return bool(names.astype("str").str.len().max() > _LONG_NAME)


def _column_key(frame: pd.DataFrame, shows: str) -> None:
    """A heading's own help needs a pointer, which a tablet lacks."""
    if meanings := _definitions(map(str, frame)):
        with st.popover(
            "What the columns mean", type="tertiary", icon=":material/help:", key=f"key to {shows}"
        ):
            st.markdown(meanings)


def grid(frame: pd.DataFrame, shows: str, config: Mapping[str, Any] | None = None) -> None:
    wraps = {"detail", "message", "why_queued"} & set(frame)
    st.dataframe(
        frame,
        column_config=config,
        hide_index=True,
        placeholder=BLANK,
        # Text wraps only in tall rows.
        row_height=70 if wraps else None,
        height="content" if len(frame) <= _MOST_ROWS else (52 if wraps else 35) * _MOST_ROWS,
        alt=shows,
    )


def download(frame: pd.DataFrame, file_name: str, label: str = "Download CSV") -> None:
    """With formulas disarmed and nothing rounded."""
    downloads.offer(label, lambda: csv_bytes(frame), file_name)


def header_with_download(title: str, frame: pd.DataFrame, file_name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(title, anchor=False)
        download(frame, file_name)


def search(key: str, label: str = "Find a rater") -> str:
    return st.text_input(
        label,
        key=key,
        placeholder=label,
        label_visibility="collapsed",
        icon=":material/search:",
        live=True,
        width=300,
    )


def link(page: str, label: str) -> None:
    st.page_link(f"app_pages/{page}.py", label=label, icon=":material/arrow_forward:")


def badge(text: str, icon: str, colour: str = "blue") -> None:
    """`st.badge` escapes brackets a second time, which would undo `literal`."""
    st.markdown(f":{colour}-badge[:material/{icon}: {literal(text)}]", width="content")


def status(key: str) -> None:
    st.badge(STATUSES[key], color=_STATUS_COLOURS[key], help=STATUS_MEANINGS[key])


def flags(found: pd.DataFrame, on_page_of: str | None = None) -> None:
    """The most serious flags in full, with a way to each rater, and the rest one click away."""
    found = found.assign(kind=tables.kinds(found))
    for place, flag in enumerate(found.head(_MOST_CARDS).to_dict("records")):
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                is_over = pd.notna(flag["ended"])
                if on_page_of is not None and not place and not is_over:
                    st.markdown("**Do this first**", width="content")
                look = ("history", "green") if is_over else ("flag", "orange")
                badge(flag_name(flag["kind"]), *look)
                st.space("stretch")
                for name in (flag["rater"], flag["partner"]):
                    if pd.notna(name) and name != on_page_of:
                        _rater_link(name)
            st.text(flag["message"])
    if len(rest := found.iloc[_MOST_CARDS:]):
        with st.expander(sentences.counted(len(rest), "more flag")):
            rows = rest[["rater", "partner", "message"]].fillna("")
            table(rows, f"The other flags, from one on {rest['kind'].iloc[0]}")
    if found["message"].str.contains("anchor paper").any():
        terms("anchor")


def _rater_link(name: str) -> None:
    st.page_link(
        links.RATER_PAGE,
        label=literal(f"Open {sentences.shortened(sentences.who(name), _LONG_NAME)}"),
        icon=":material/arrow_forward:",
        icon_position="right",
        help=literal(name) if len(name) > _LONG_NAME else None,
        query_params=links.address(name),
    )


def _names(key: str, click: str, pinned: bool) -> Any:
    """Buttons, since a link would open a new tab and so lose an upload."""
    return st.column_config.ButtonColumn(
        term(key).label,
        help="Click a name for that rater's page.",
        pinned=pinned,
        alignment="left",
        type="primary",
        key=click,
    )


def _tidied(frame: pd.DataFrame) -> pd.DataFrame:
    """Without empty columns, and without the "-0.00" and "0.000" that the grid would print."""
    frame = frame.loc[:, (frame.notna() & (frame != "")).any()]
    for key, values in frame.items():
        if (entry := term(str(key))).style == "p":
            frame[key] = values.map(entry.write)
        elif entry.style == "share":
            # The grid cuts digits off, so two thirds would be 66.6%.
            frame[key] = values.round(3) + 1e-9
        elif entry.style in ("signed", "decimal"):
            frame[key] = values.mask(values.between(-0.005, 0), 0)
    return frame


def _column(key: str, pinned: bool) -> Any:
    entry = term(key)
    shared: dict[str, Any] = {"label": entry.label, "help": entry.meaning or None, "pinned": pinned}
    shared["width"] = _WIDTHS.get(key)
    if key == "status":
        return st.column_config.MultiselectColumn(
            **shared, options=list(STATUSES.values()), color=list(_STATUS_COLOURS.values())
        )
    if key == "verdict":
        return st.column_config.MultiselectColumn(
            **shared, options=list(VERDICTS.values()), color=["orange", "gray", "blue"]
        )
    if entry.style not in _NUMBER_FORMATS:
        return st.column_config.Column(**shared)
    # Headings are always on the left, so in a wide column a number on the right looks misplaced.
    return st.column_config.NumberColumn(**shared, **_NUMBER_FORMATS[entry.style], alignment="left")
