"""Bringing a visitor's own source back after a reload or a lost connection.

Either begins a new session, which knows only the page's address and the browser's cookies. The
address marks the source, so that no other ratings can take its place. An upload also needs the
cookie, so that a link does not give it away, unless it has been kept as a programme.
"""

import re
import secrets

import streamlit as st

from raterlens.simulate import DEMOS
from raterlens_dashboard.server.login.gate import cookie_name
from raterlens_dashboard.workspace.shelf import Shelf
from raterlens_dashboard.workspace.sources import Absent, DemoSource, Kept, Source, Uploads
from raterlens_dashboard.workspace.store.folder import is_kept

MARK = "ratings"
LINK_MARK = "source"
"""A link's own copy, which stays as it was when the visitor opens other ratings."""
_COOKIE = "raterlens-uploads-"
_KEPT = ("source", "choices", "settings_file", "analysis", "policy")
"""Without these the same upload would come back with other figures."""
_GONE = Absent(
    "The ratings that were uploaded here are not open: an upload is kept for a while, for the "
    "browser that sent it. Upload them again on the Data page."
)


def resume() -> None:
    """Opens what the address marks. Later runs leave it be, so Back changes no source."""
    state = st.session_state
    if "mark" in state:
        return
    mark = state["mark"] = st.query_params.get(MARK) or st.query_params.get(LINK_MARK, "")
    if mark in DEMOS:
        state["source"] = DemoSource(mark)
    elif is_kept(mark):
        state["source"] = Kept(mark)
    elif mark:
        held = _shelf().get(mark, [_owner(key) for key in _keys()]) or {"source": _GONE}
        state.update({key: dict(v) if isinstance(v, dict) else v for key, v in held.items()})


def mark_as_chosen(source: Source | Kept | Absent | None) -> None:
    """Marks a new source, and lets go of the open upload. Call it before the change."""
    state = st.session_state
    if isinstance(state.get("source"), Uploads):
        _shelf().remove(state["mark"])
    if isinstance(source, DemoSource | Kept):
        state["mark"] = source.key
    else:
        state["mark"] = secrets.token_hex(6) if source else ""


def remember() -> None:
    """Keeps the mark in the address, and an upload on the shelf."""
    state = st.session_state
    if state.get(MARK) != state["mark"] or not _is_marked():
        state[MARK] = state["mark"]
    with st.sidebar.container(key="unseen"):
        if state["mark"] or not _is_marked():
            # Only a control's value stays in the address from page to page.
            st.text_input("Ratings", key=MARK, bind="query-params")
        if not _is_marked() and not state.get("is_marking_again"):
            # Streamlit ignores a value set here on Back, and while the control is new.
            state["is_marking_again"] = True
            st.rerun()
        state["is_marking_again"] = False
        if isinstance(source := state.get("source"), Uploads):
            things = {key: state[key] for key in _KEPT if key in state}
            _shelf().put(state["mark"], _owner(_own_key()), things, source.size)
        else:
            _shelf().tidy()


def current_mark() -> str:
    """The mark of the source that this visitor chose; empty for the server's own."""
    return st.session_state["mark"]


def _is_marked() -> bool:
    return st.query_params.get(MARK, "") == current_mark()


def _keys() -> list[str]:
    names = (name for name in st.context.cookies if name.startswith(_COOKIE))
    return [key for name in names if re.fullmatch("[0-9a-f]{64}", key := st.context.cookies[name])]


def _own_key() -> str:
    """A key that the browser holds, or is now given."""
    if keys := _keys():
        return keys[0]
    key: str = st.session_state.setdefault("upload_key", secrets.token_hex(32))
    # A name of its own, so that two tabs which each make a key do not overwrite each other's.
    cookie = f"{_COOKIE}{key[:8]}={key}; path=/; samesite=strict"
    secure = 'location.protocol == "https:" ? "; secure" : ""'
    script = f'<script>document.cookie = "{cookie}" + ({secure})</script>'
    st.html(script, unsafe_allow_javascript=True)
    return key


def _owner(key: str) -> str:
    """Whose an upload is: the browser's key and the visit.

    The login counts too, so that whoever signs in next at this browser is someone else.
    """
    return f"{key} {st.context.cookies.get(cookie_name(st.get_option('server.port')), '')}"


@st.cache_resource(show_spinner=False)
def _shelf() -> Shelf:
    return Shelf()
