"""What this visitor is looking at, and the bounded caches that all visitors share."""

import os
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

import streamlit as st

from raterlens.choices import Choices
from raterlens.errors import InputError, QuestionError
from raterlens.ratings import Ratings
from raterlens.reading import Preview
from raterlens.settings import Settings
from raterlens.settings_file import load_settings
from raterlens.simulate import DEMOS
from raterlens_dashboard.launch import SETTINGS_VARIABLE, SOURCE_VARIABLE
from raterlens_dashboard.sources import DemoSource, Paths, Source
from raterlens_dashboard.study import Study
from raterlens_dashboard.ui import elements, sidebar


@dataclass
class View:
    """As far as opening the source got. `problem` says why it got no further."""

    source: Source | None = None
    settings: Settings = field(default_factory=Settings)
    """What the source is read with."""
    reading: str = ""
    """A fingerprint of the source and those settings."""
    ratings: Ratings | None = None
    selection: sidebar.Selection | None = None
    problem: str = ""
    question: QuestionError | None = None


def served() -> Paths | None:
    paths = os.environ.get(SOURCE_VARIABLE)
    return Paths(tuple(map(Path, paths.split("\n")))) if paths else None


def choose(source: Source | None) -> None:
    """Shows this source to this visitor alone; None returns to the server's own."""
    st.session_state["source"] = source
    correct(None)
    sidebar.clear_filters()


def correct(choices: Choices | None) -> None:
    """These replace what a settings file says about reading, until the source changes."""
    st.session_state["choices"] = choices


def use_settings_file(file: tuple[str, bytes] | None) -> None:
    st.session_state["settings_file"] = file
    correct(None)
    sidebar.reset_settings()


def settings_file_name() -> str:
    return _settings_file()[0]


def open_view() -> View:
    """Reads the source and draws the sidebar. The entry script calls it once a run."""
    view = st.session_state["view"] = View()
    try:
        view.source = st.session_state.get("source") or served() or DemoSource(next(iter(DEMOS)))
        view.settings = _settings()
        view.reading = sha256(f"{view.source.fingerprint} {view.settings}".encode()).hexdigest()
        view.ratings = _read(view.reading, view.source, view.settings)
        view.selection = sidebar.draw(view.ratings, view.reading)
    except InputError as error:
        view.problem = str(error)
        view.question = error if isinstance(error, QuestionError) else None
    return view


def preview() -> Preview | None:
    """None where the source has no cells to show."""
    current = view()
    if current.source is None or not current.reading:
        return None
    return _preview(current.reading, current.source, current.settings)


def view() -> View:
    return st.session_state["view"]


def study() -> Study:
    """The analysis in view. Where there is none, the page says why and ends."""
    current = view()
    if current.ratings is None or (chosen := current.selection) is None:
        elements.stop_at(current.problem, is_question=current.question is not None)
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


def _settings_file() -> tuple[str, str | bytes | Settings]:
    """The name and source of the visitor's own, or else of the server's."""
    path = os.environ.get(SETTINGS_VARIABLE, "")
    return st.session_state.get("settings_file") or (Path(path).name, path or Settings())


def _settings() -> Settings:
    settings = load_settings(_settings_file()[1])
    return replace(settings, read=st.session_state.get("choices") or settings.read)


@st.cache_resource(max_entries=4, show_spinner="Reading the ratings")
def _read(reading: str, _source: Source, _settings: Settings) -> Ratings:
    return _source.read(_settings)


@st.cache_resource(max_entries=8, show_spinner="Looking at the columns")
def _preview(reading: str, _source: Source, _settings: Settings) -> Preview | None:
    try:
        return _source.preview(_settings)
    except InputError:
        return None


@st.cache_resource(max_entries=8, show_spinner=False)
def _study(
    content: str,
    tasks: tuple[str, ...],
    criteria: tuple[str, ...],
    settings: Settings,
    _ratings: Ratings,
) -> Study:
    return Study(_ratings.select(tasks, criteria) if tasks or criteria else _ratings, settings)
