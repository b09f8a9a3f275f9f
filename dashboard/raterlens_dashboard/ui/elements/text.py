"""Sentences on a page. Text from the ratings passes through here as plain text."""

import re
from collections.abc import Iterable
from typing import NoReturn

import streamlit as st

from raterlens import Analysis
from raterlens_dashboard.views.common import sentences
from raterlens_dashboard.views.common.glossary import defined

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~$:@&=+-]|\.(?=[^\W\d])|(?<=\d)[.)](?=\s)")


def literal(text: str) -> str:
    """Text that Markdown shows as typed. The word joiner stops links that a backslash allows."""
    return _MARKUP.sub("\N{WORD JOINER}\\\\\\g<0>", " ".join(text.split()))


def lead(sentence: str, tab: str = "") -> None:
    """The page's answer, or that of one of its further tabs."""
    st.container(key=f"lead-{tab}" if tab else "lead").text(sentence)


def note(sentence: str) -> None:
    if sentence:
        st.caption(literal(sentence))


def terms(*keys: str) -> None:
    """The words that a page cannot do without, explained in place."""
    st.caption(definitions(keys))


def definitions(keys: Iterable[str]) -> str:
    """A line of Markdown for each term that has a meaning."""
    lines = (f"**{literal(label)}:** {literal(text)}" for label, text in defined(keys).items())
    return "  \n".join(lines)


def caution(*warnings: str) -> None:
    """One box for those that are not empty, since a stack of boxes pushes the chart out of view."""
    if said := [literal(warning) for warning in warnings if warning]:
        st.warning("  \n".join(said), icon=":material/warning:")


def problem(message: str) -> None:
    st.error(literal(message), title="These ratings cannot be used", icon=":material/error:")


def stop_at(message: str, is_question: bool = False) -> NoReturn:
    """Says why there is no analysis, points to the Data page, and ends the run."""
    if is_question:
        st.info(literal(message), title="A question waits on the Data page", icon=":material/help:")
    else:
        problem(message)
    st.page_link("app_pages/data.py", label="Go to the Data page", icon=":material/database:")
    st.stop()


def explain(result: Analysis, blank: Iterable[str]) -> None:
    for sentence in sentences.blanks(result, blank):
        note(sentence)


def link(page: str, label: str, icon: str = "arrow_forward") -> None:
    st.page_link(f"app_pages/{page}.py", label=label, icon=f":material/{icon}:")


def badge(text: str, icon: str, colour: str = "blue") -> None:
    st.markdown(as_badge(text, icon, colour), width="content")


def as_badge(text: str, icon: str, colour: str) -> str:
    """Markdown for users' text as a badge. `st.badge` escapes brackets again, undoing `literal`."""
    return f":{colour}-badge[:material/{icon}: {literal(text)}]"
