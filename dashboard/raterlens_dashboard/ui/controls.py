"""Controls that start from values which the server holds, such as a settings file's.

Give each one `persist_state="session"`. Without it Streamlit sends the value once, and a control
that the browser draws only after the next run reports its own default, as if it had been chosen.
"""

from collections.abc import Mapping
from typing import Any

import streamlit as st


def start_from(group: str, values: Mapping[str, Any]) -> None:
    """Sets the controls with these keys, which then keep what is chosen until `values` changes."""
    state = st.session_state
    started = state.setdefault("started_from", {})
    is_new, started[group] = started.get(group) != values, values
    for key, value in values.items():
        if key not in state or (is_new and state[key] != value):
            state[key] = value


def start_again(group: str | None = None) -> None:
    """Has the next run set the controls of this group, or of all."""
    started = st.session_state.get("started_from", {})
    st.session_state["started_from"] = {k: v for k, v in started.items() if group not in (k, None)}
