"""The programme's standards and pass mark, as this visitor has edited them."""

from dataclasses import fields
from typing import Any

import streamlit as st

from raterlens import InputError, Ratings, Settings, Standards
from raterlens_dashboard.ui import controls, elements
from raterlens_dashboard.views.candidates import score_range
from raterlens_dashboard.views.common.glossary import standard
from raterlens_dashboard.views.standards import PRESETS

_THRESHOLDS = [field.name for field in fields(Standards) if field.name != "presets"]


def edits() -> dict[str, Any]:
    """Fields of `Settings`. Only a visitor's change is kept, so the rest follow the file."""
    return st.session_state.setdefault("policy", {})


def forget() -> None:
    edits().clear()


def ask_pass_mark(ratings: Ratings, settings: Settings) -> None:
    wanted = edits().get("pass_mark", ratings.settings.pass_mark)
    low, high = score_range(ratings.unselected, settings.finals)
    controls.start_from("pass mark", {"pass_mark": settings.pass_mark})
    st.number_input(
        f"Pass mark, as a final score from {low:g} to {high:g}",
        low,
        high,
        value=None,
        step=0.25,
        format="%g",
        placeholder="Type a pass mark",
        key="pass_mark",
        persist_state="session",
        on_change=lambda: edits().update(pass_mark=st.session_state["pass_mark"]),
        width=320,
    )
    if wanted is not None and settings.pass_mark is None:
        elements.note(f"The pass mark of {wanted:g} is off this scale, and is not used.")


def ask_standards(current: Standards) -> None:
    own = {f"standard {name}": _as_typed(name, getattr(current, name)) for name in _THRESHOLDS}
    start = {"presets": list(current.presets), "standards_problem": "", **own}
    controls.start_from("standards", start)
    st.pills(
        "Published sets",
        list(PRESETS),
        selection_mode="multi",
        format_func=lambda key: PRESETS[key][0],
        key="presets",
        persist_state="session",
        on_change=_keep_standards,
        help="\n\n".join(f"**{name}**: {sets}" for name, sets in PRESETS.values()),
    )
    with st.grid(4, min_column_width=190):
        for name in _THRESHOLDS:
            _ask_threshold(name, current)
    if problem := st.session_state.get("standards_problem"):
        elements.caution(problem)
    elements.note("A figure typed here replaces the published one, which is shown in grey.")


def _per_unit(name: str) -> int:
    return 100 if standard(name).style == "share" else 1


def _as_typed(name: str, threshold: float | None) -> float | None:
    return None if threshold is None else round(threshold * _per_unit(name) * 1.0, 8)


def _ask_threshold(name: str, current: Standards) -> None:
    entry, unit = standard(name), _per_unit(name)
    published = Standards(current.presets).thresholds().get(name)
    hint = "Not set" if published is None else f"{published * unit:g}"
    is_fit = name.startswith("mean_square")
    st.number_input(
        entry.label if is_fit else f"{entry.label}, at least{' (%)' if unit > 1 else ''}",
        0.0,
        10.0 if is_fit else float(unit),
        value=None,
        step=0.05 * unit,
        format="%g",
        placeholder="By the scale" if name == "exact" and "naep" in current.presets else hint,
        key=f"standard {name}",
        persist_state="session",
        on_change=_keep_standards,
        help=entry.meaning,
    )


def _keep_standards() -> None:
    """Keeps the standards as they were typed. A threshold of 0 is none."""
    state = st.session_state
    typed = {name: state[f"standard {name}"] for name in _THRESHOLDS}
    own: dict[str, Any] = {n: round(v / _per_unit(n), 10) for n, v in typed.items() if v}
    try:
        edits()["standards"] = Standards(tuple(state["presets"]), **own)
        state.pop("standards_problem", None)
    except InputError:
        state["standards_problem"] = "No change applies until the lowest fit is below the highest."
