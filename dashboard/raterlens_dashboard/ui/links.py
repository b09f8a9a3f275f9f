"""The address of a rater's page."""

from hashlib import sha256

import streamlit as st

from raterlens_dashboard.sources import Absent
from raterlens_dashboard.ui import resuming

RATER_PAGE = "app_pages/rater.py"


def address(name: str) -> dict[str, str]:
    """A source that this visitor chose is marked: elsewhere the name may be someone else's."""
    mark = _chosen_source()
    return {"name": name} | ({"source": mark} if mark else {}) | resuming.address()


def is_for_other_ratings() -> bool:
    return st.query_params.get("source", "") not in ("", _chosen_source())


def go_to(name: str) -> None:
    st.switch_page(RATER_PAGE, query_params=address(name))


def _chosen_source() -> str:
    source = st.session_state.get("source")
    if source is None or isinstance(source, Absent):
        return ""
    return sha256(source.fingerprint.encode()).hexdigest()[:8]
