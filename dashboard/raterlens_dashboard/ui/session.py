"""What this visitor is looking at, and the bounded caches that all visitors share."""

import os
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from raterlens.errors import InputError
from raterlens.ratings import Ratings
from raterlens.settings import Settings
from raterlens.simulate import DEMOS
from raterlens_dashboard.sources import DemoSource, FileSource, Source
from raterlens_dashboard.study import Study
from raterlens_dashboard.ui import elements, sidebar


@dataclass
class View:
    """As far as opening the source got. `problem` says why it got no further."""

    source: Source | None = None
    ratings: Ratings | None = None
    selection: sidebar.Selection | None = None
    problem: str = ""


def served_path() -> Path | None:
    path = os.environ.get("RATERLENS_SOURCE")
    return Path(path).expanduser() if path else None


def choose(source: Source | None) -> None:
    """Shows this source to this visitor alone; None returns to the server's own."""
    st.session_state["source"] = source
    st.session_state["grades"] = ""
    sidebar.clear_filters()


def open_view() -> View:
    """Reads the source and draws the sidebar. The entry script calls it once a run."""
    view = st.session_state["view"] = View()
    try:
        view.source = _source()
        grades = tuple(filter(None, map(str.strip, st.session_state.get("grades", "").split(","))))
        view.ratings = _read(view.source.fingerprint, grades, view.source)
        view.selection = sidebar.draw(view.ratings, f"{view.source.fingerprint} {grades}")
    except InputError as error:
        view.problem = str(error)
    return view


def view() -> View:
    return st.session_state["view"]


def study() -> Study:
    """The analysis in view. Where there is none, the page says why and ends."""
    current = view()
    if current.ratings is None or (chosen := current.selection) is None:
        elements.stop_at(current.problem)
    slot = st.empty()

    def show_progress(fraction: float, text: str) -> None:
        slot.progress(float(fraction), text)

    try:
        found = _study(
            chosen.content, chosen.tasks, chosen.criteria, chosen.settings, current.ratings
        )
        found.analyze(show_progress)
    except InputError as error:
        slot.empty()
        elements.stop_at(str(error))
    slot.empty()
    return found


def _source() -> Source:
    if chosen := st.session_state.get("source"):
        return chosen
    path = served_path()
    return FileSource.at(path) if path else DemoSource(next(iter(DEMOS)))


@st.cache_resource(max_entries=4, show_spinner="Reading the ratings")
def _read(fingerprint: str, grades: tuple[str, ...], _source: Source) -> Ratings:
    return _source.read(grades)


@st.cache_resource(max_entries=8, show_spinner=False)
def _study(
    content: str,
    tasks: tuple[str, ...],
    criteria: tuple[str, ...],
    settings: Settings,
    _ratings: Ratings,
) -> Study:
    return Study(_ratings.select(tasks, criteria) if tasks or criteria else _ratings, settings)
