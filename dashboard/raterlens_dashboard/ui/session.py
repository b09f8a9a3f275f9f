"""What this visitor is looking at, and the bounded caches that all visitors share."""

from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

import streamlit as st

from raterlens import (
    Choices,
    EmptyError,
    InputError,
    QuestionError,
    Ratings,
    Settings,
    load_settings,
)
from raterlens.reading import Preview, is_database
from raterlens.simulate import DEMOS
from raterlens_dashboard.ui import elements, programme, resuming, sidebar
from raterlens_dashboard.views import proposals
from raterlens_dashboard.views.qualifying import NOT_LIVE
from raterlens_dashboard.workspace import config
from raterlens_dashboard.workspace.config import Config
from raterlens_dashboard.workspace.live.files import FileFeed
from raterlens_dashboard.workspace.live.follower import Follower, State
from raterlens_dashboard.workspace.live.playback import Playback
from raterlens_dashboard.workspace.live.query import QueryFeed
from raterlens_dashboard.workspace.sources import Absent, DemoSource, Kept, Source, for_demo
from raterlens_dashboard.workspace.store import folder
from raterlens_dashboard.workspace.study import Reading, Study


@dataclass
class View:
    """As far as opening the source got. `problem` says why it got no further."""

    source: Source | None = None
    settings: Settings = field(default_factory=Settings)
    """What the source is read with."""
    reading: str = ""
    """A fingerprint of those settings and of which source it is, but not of what it holds now."""
    read: Reading | None = None
    selection: sidebar.Selection | None = None
    problem: str = ""
    question: QuestionError | None = None
    follower: Follower | None = None
    state: State | None = None
    """What the follower had when this run began."""
    is_refresh: bool = False
    """Whether new ratings began this run, and not the visitor."""

    @property
    def ratings(self) -> Ratings | None:
        return self.read.ratings if self.read else None

    @property
    def read_with(self) -> Settings:
        if isinstance(self.source, DemoSource):
            return for_demo(self.settings, self.source.demo)
        return self.settings

    @property
    def choices(self) -> Choices:
        """What has been stated about reading, with what a followed source has settled."""
        kept = self.state.kept if self.state and not self.question else None
        return kept or self.settings.read

    @property
    def is_waiting(self) -> bool:
        return bool(self.state and not self.read and isinstance(self.state.error, EmptyError))


def served() -> Follower | None:
    """The follower of the server's own source; None if it was started without one."""
    return _follower(config.current()) if config.current().sources else None


def choose(source: Source | Kept | Absent | None) -> None:
    """Shows this source to this visitor alone; None returns to the server's own."""
    resuming.mark_as_chosen(source)
    st.session_state["source"] = source
    correct(None)
    sidebar.clear_filters()


def correct(choices: Choices | None) -> None:
    """Overrides what a settings file says about reading, until the source changes."""
    st.session_state["choices"] = choices


def use_settings_file(file: tuple[str, bytes] | None) -> None:
    st.session_state["settings_file"] = file
    correct(None)
    sidebar.reset_settings()
    programme.take_settings_file(file)


def settings_file_name() -> str:
    """The name of the settings file in use; empty if there is none."""
    return "" if programme.current() else _settings_file()[0]


def open_view() -> View:
    """What is in view, having read the source and drawn the sidebar. Call it once a run."""
    # Were it only replaced, Streamlit would hold the last analysis while the next is made.
    last = st.session_state.pop("view", View())
    view = st.session_state["view"] = View(is_refresh=st.session_state.pop("refreshing", False))
    resuming.resume()
    resuming.remember()
    try:
        kept = programme.open_programme(last.ratings)
        view.source, view.follower = _source()
        view.settings = kept or _settings()
        identity = view.source.fingerprint if view.source else "served"
        view.reading = sha256(f"{identity} {view.settings}".encode()).hexdigest()
        view.read = _open(view)
        view.selection = sidebar.draw(view.read.ratings, view.reading)
    except InputError as error:
        view.question = error if isinstance(error, QuestionError) else None
        view.problem = proposals.asked(view.question) if view.question else str(error)
    return view


def asked(state: State) -> QuestionError | None:
    """The question that keeps a followed source from being read, if there is one."""
    return state.error if isinstance(state.error, QuestionError) else None


def preview() -> Preview | None:
    """The source's first rows and their roles; None where it has no cells to show."""
    current = view()
    if current.source is None or not current.reading:
        return None
    settings = replace(current.settings, read=current.choices)
    return _preview(current.source.fingerprint, settings, current.source)


def view() -> View:
    """What `open_view` found in this run."""
    return st.session_state["view"]


def study() -> Study:
    """The analysis in view. Where there is none, the page says why and ends."""
    current = view()
    if current.is_waiting:
        elements.lead(f"Waiting for the first rating. {current.problem}")
        st.stop()
    if (read := current.read) is None or (chosen := current.selection) is None:
        elements.stop_at(current.problem, is_question=current.question is not None)
    if not len(read.ratings):
        programme.mark_shown()
        elements.lead(NOT_LIVE)
        elements.link("standards", "See who has passed")
        st.stop()
    slot = st.empty()

    def show_progress(fraction: float, text: str) -> None:
        slot.progress(float(fraction), text)

    try:
        found = read.study(chosen, lambda: chosen.study(read.ratings))
        found.analyze(None if current.is_refresh else show_progress)
    except InputError as error:
        slot.empty()
        elements.stop_at(str(error))
    slot.empty()
    programme.mark_shown()
    return found


def _settings_file() -> tuple[str, Path | bytes | Settings]:
    """The name and source of the visitor's own, or else of the server's."""
    path = config.current().settings
    return st.session_state.get("settings_file") or (path.name if path else "", path or Settings())


def _settings() -> Settings:
    settings = load_settings(_settings_file()[1])
    is_own = st.session_state.get("source") or st.session_state.get("settings_file")
    stated = st.session_state.get("choices") or (None if is_own else config.current().choices)
    return replace(settings, read=stated or settings.read)


def _source() -> tuple[Source | None, Follower | None]:
    source = st.session_state.get("source")
    if isinstance(source, Absent):
        raise InputError(source.reason)
    if isinstance(source, Kept):
        return programme.exports(), None
    if source is None and (follower := served()):
        return None, follower
    source = source or DemoSource(next(iter(DEMOS)))
    plays = isinstance(source, DemoSource) and source.demo.plays_in
    return source, _playback(source) if plays else None


def _open(view: View) -> Reading:
    if view.follower is None:
        assert view.source
        return _read(view.reading, view.source, view.settings)
    # A refresh shows what its tick read. A busy source has changed again by now, every time.
    just_read = view.follower.last_read(view.read_with) if view.is_refresh else None
    state = view.state = just_read or view.follower.state(view.read_with)
    view.source, view.question = view.source or state.snapshot, asked(state)
    if state.reading is None:
        # A copy, since raising the one that all viewers share would grow its traceback.
        raise copy(state.error) or EmptyError(f"{view.follower.feed.name} is being read.")
    return state.reading


@st.cache_resource(max_entries=1, show_spinner=False)
def _follower(served: Config) -> Follower:
    own = folder.of_source(served)
    if is_database(url := served.sources[0]):
        return Follower(QueryFeed(url, served.query or "", served.key), own)
    return Follower(FileFeed([Path(path) for path in served.sources], served.key), own)


@st.cache_resource(show_spinner=False)
def _playback(source: DemoSource) -> Follower:
    return Follower(Playback(source.demo))


@st.cache_resource(max_entries=4, show_spinner="Reading the ratings")
def _read(reading: str, _source: Source, _settings: Settings) -> Reading:
    return Reading(_source.read(_settings), reading)


@st.cache_resource(max_entries=8, show_spinner=False)
def _preview(content: str, settings: Settings, _source: Source) -> Preview | None:
    """Where the choices stop the source from opening, it is shown without those at fault."""
    stated = settings.read
    for choices in dict.fromkeys((stated, stated.changed(scale=(), scales={}), Choices())):
        with suppress(InputError):
            return _source.preview(replace(settings, read=choices))
    return None
