"""The open programme: saving this visitor's changes to it, and showing everyone else's.

Controls write their changes to the session, as they do for a demo. Each run saves what differs
from the settings that the page was showing, and then takes over the programme's.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import streamlit as st

from raterlens import Entry, InputError, Ratings, Settings, dump_settings, load_settings
from raterlens_dashboard.ui import controls, elements, sidebar
from raterlens_dashboard.workspace import config
from raterlens_dashboard.workspace.sources import Kept, KeptFiles
from raterlens_dashboard.workspace.store import folder
from raterlens_dashboard.workspace.store.merging import merged
from raterlens_dashboard.workspace.store.programme import Programme

TICK_SECONDS = 2
_COOKIE = "raterlens-programme-"
_COOKIE_SECONDS = 400 * 24 * 3600
"""The longest that browsers allow."""
_PROBLEMS = ("workspace_problem", "not_saved")
_GONE = "This programme has been deleted, or its link is wrong. Open ratings on the Data page."


@dataclass
class _Open:
    programme: Programme
    revision: int
    settings: Settings
    log: tuple[Entry, ...]
    shown: Settings
    """What the visitor's controls hold. It lags behind `settings` until they are drawn again."""


def open_programme(last: Ratings | None) -> Settings | None:
    """What to read the source with; None if it has no programme. `last` was in view before."""
    state = st.session_state
    earlier: _Open | None = state.get("programme")
    try:
        state["programme"] = opened = _opened(earlier, last)
        state["workspace_problem"] = ""
    except InputError as error:
        state["programme"] = opened = None
        if isinstance(state.get("source"), Kept):
            raise
        state["workspace_problem"] = str(error)
    if opened is None:
        return None
    state["choices"] = None
    sidebar.take_over(opened.settings)
    # With only this in the reading's key, a new standard does not have the source read again.
    return Settings(read=opened.settings.read)


def current() -> Programme | None:
    """The programme in view; None for a demo, or an upload that is not kept."""
    opened = st.session_state.get("programme")
    return opened.programme if opened else None


def mark_shown() -> None:
    """Notes that the page's controls are being drawn from the programme's present settings."""
    if opened := st.session_state.get("programme"):
        opened.shown = opened.settings


def log() -> tuple[Entry, ...]:
    """The open programme's log; empty if there is none."""
    opened = st.session_state.get("programme")
    return opened.log if opened else ()


def exports() -> KeptFiles:
    """The files of the open kept programme."""
    programme = current()
    assert programme
    return _exports(programme, tuple(programme.export_names()))


def visible() -> dict[Programme, str]:
    """The kept programmes that this browser has made or opened, with their names.

    No page lists any other, since the folder also holds those of other people and other servers.
    """
    cookies = (key for name, key in st.context.cookies.items() if name.startswith(_COOKIE))
    names = {}
    for programme in folder.kept(config.current(), [*cookies, *st.session_state.get("opened", ())]):
        try:
            names[programme] = programme.name()
        except InputError:
            names[programme] = "A programme that cannot be opened"
    return names


def delete(programme: Programme) -> None:
    """Deletes the file, and the copy of its ratings that is held for its viewers."""
    programme.delete()
    _exports.clear()


def attempt(change: Callable[[], object]) -> bool:
    """Whether the change was saved. If not, the page says why."""
    try:
        change()
    except InputError as error:
        st.session_state["not_saved"] = str(error)
        return False
    st.session_state["not_saved"] = ""
    return True


def take_settings_file(file: tuple[str, bytes] | None) -> None:
    """Makes an uploaded file's settings the open programme's. None takes them back."""
    if (opened := st.session_state.get("programme")) is None:
        return
    taken = st.session_state.setdefault("taken", {})
    without, loaded = taken.get(opened.programme, (opened.settings, opened.settings))

    def take() -> None:
        # What has been changed since a file was taken outlasts it.
        rest = merged(without, loaded, opened.settings, insist=True)
        wanted = load_settings(file[1]) if file else rest
        opened.programme.change(opened.settings, wanted)
        taken[opened.programme] = rest, wanted
        opened.shown = opened.settings = wanted

    attempt(take)
    sidebar.take_over(opened.settings)


def watch() -> None:
    """Says what could not be kept, and brings the page up to date when others change something."""
    state = st.session_state
    # One place whatever it holds, so that no control below is rebuilt.
    with st.empty().container() if any(map(state.get, _PROBLEMS)) else st.empty():
        if problem := state.get("workspace_problem"):
            st.warning(
                elements.literal(f"{problem} Its settings and log are not in use."),
                title="Nothing that you change here is kept",
                icon=":material/warning:",
            )
        if problem := state.get("not_saved"):
            st.error(elements.literal(problem), title="That was not saved", icon=":material/error:")
            st.button("Dismiss", on_click=lambda: state.update(not_saved=""))
    if programme := current():
        with st.sidebar:
            _tick()
            if folder.is_kept(programme.key):
                _remember_in_browser(programme.key)


def _remember_in_browser(key: str) -> None:
    st.session_state.setdefault("opened", set()).add(key)
    cookie = f"{_COOKIE}{key[-8:]}={key}; path=/; samesite=strict; max-age={_COOKIE_SECONDS}"
    secure = 'location.protocol == "https:" ? "; secure" : ""'
    script = f'<script>document.cookie = "{cookie}" + ({secure})</script>'
    st.html(script, unsafe_allow_javascript=True)


@st.fragment(run_every=TICK_SECONDS)
def _tick() -> None:
    opened = st.session_state["programme"]
    try:
        is_current = opened is None or opened.programme.revision() == opened.revision
    except InputError:
        is_current = False
    if not is_current:
        st.session_state["refreshing"] = True
        st.rerun()


def _opened(earlier: _Open | None, last: Ratings | None) -> _Open | None:
    if (programme := _of_source()) is None:
        return None
    shown = _save(earlier, last) if earlier and earlier.programme == programme else None
    # In this order, a change that falls between the two is found by the next tick.
    revision = programme.revision()
    if earlier and shown and earlier.revision == revision:
        return replace(earlier, shown=shown)
    settings = programme.settings()
    return _Open(programme, revision, settings, programme.log(), shown or settings)


def _of_source() -> Programme | None:
    source, served = st.session_state.get("source"), config.current()
    if isinstance(source, Kept):
        for programme in folder.kept(served, [source.key]):
            return programme
        raise InputError(_GONE)
    if source is not None or not served.sources:
        return None
    if not (programme := folder.of_source(served)).exists():
        programme.create(folder.source_name(served), Settings())
        _adopt.clear()
    if served.settings or served.choices:
        given = load_settings(served.settings or Settings())
        _adopt(programme, dump_settings(replace(given, read=served.choices or given.read)))
    return programme


def _save(opened: _Open, last: Ratings | None) -> Settings | None:
    """The settings that the controls hold once their changes are saved; None if they were not."""
    if last is not None:
        sidebar.spell_out(last.settings)
    read = st.session_state.get("choices") or opened.settings.read
    try:
        chosen = sidebar.as_chosen(Settings(read=read))
        if dump_settings(chosen) == dump_settings(opened.settings):
            return opened.shown
        opened.programme.change(opened.shown, chosen)
    except InputError as error:
        st.session_state["not_saved"] = str(error)
        controls.start_again()
        return None
    st.session_state["not_saved"] = ""
    return chosen


@st.cache_resource(max_entries=1, show_spinner=False)
def _adopt(programme: Programme, settings: str) -> None:
    """Once, so that two servers with different files do not take turns at it."""
    programme.adopt(load_settings(settings.encode()))


@st.cache_resource(max_entries=4, show_spinner=False)
def _exports(programme: Programme, numbers: tuple[int, ...]) -> KeptFiles:
    return KeptFiles(programme.exports(), programme.name())
