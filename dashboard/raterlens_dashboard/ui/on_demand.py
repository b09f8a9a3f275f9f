"""Tabs and expanders that are drawn only while open, since hidden charts cost as much as shown."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

Part = Callable[[], None]


def tabs(key: str, parts: Mapping[str, Part]) -> None:
    made = st.tabs(list(parts), key=key, on_change="rerun")
    for tab, part in zip(made, parts.values(), strict=True):
        _fill(tab, part)


def expander(title: str, part: Part, icon: str | None = None, expanded: bool = False) -> None:
    _fill(fold(title, icon, expanded), part)


def fold(title: str, icon: str | None, expanded: bool = False) -> Any:
    """An empty expander, of which `is_open` can be asked."""
    return st.expander(title, expanded, key=title, icon=icon, on_change="rerun")


def figures(title: str, part: Part, is_drawn: bool = True) -> None:
    """The tables behind a chart, one click deeper. Where no chart `is_drawn`, they start open."""
    expander(title, part, expanded=not is_drawn)


def _fill(container: Any, part: Part) -> None:
    if is_open(container):
        with container:
            part()


def is_open(container: Any) -> bool:
    return container.open
