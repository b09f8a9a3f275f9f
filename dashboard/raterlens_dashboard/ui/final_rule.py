"""The controls of the programme's rule for final scores."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from raterlens import Analysis, FinalRule, InputError
from raterlens_dashboard.ui import controls, elements, policy
from raterlens_dashboard.views.candidates import score_range
from raterlens_dashboard.views.finals import CHOICES, tolerance_in_words

_MOST = 1e9


def ask_rule(result: Analysis) -> None:
    """Draws a control for each part of the rule that these ratings call on."""
    rule, ratings = result.settings.finals, result.ratings.unselected
    typed = {name: getattr(rule, name) for name in ("tolerance", "round_to", "code_score")}
    values = {name: None if value is None else float(value) for name, value in typed.items()}
    values |= {name: getattr(rule, name) for name in CHOICES}
    controls.start_from("rule", {f"rule {name}": value for name, value in values.items()})
    hidden = {
        "tolerance_on": ratings.criterion.size == 1,
        "engine": not ratings.is_engine.any(),
        "scored_as": ratings.items == 1,
        "incomplete": ratings.items == 1,
    }
    with st.grid(3, min_column_width=250):
        hint = f"{tolerance_in_words(result)}, the default"
        _ask_number(rule, "tolerance", "Tolerance: the widest gap that is close", 0.0, hint)
        for name, (label, options) in CHOICES.items():
            if not hidden.get(name):
                st.selectbox(
                    label, list(options), format_func=options.__getitem__, **_kept(rule, name)
                )
        if rule.rounding != "none":
            _ask_number(rule, "round_to", "In steps of", 1e-6, "1")
        if len(ratings.every_code):
            _ask_number(rule, "code_score", "A condition code counts as", -_MOST, "No score")
    if ratings.items > 1:
        _ask_weights(
            rule, [*dict.fromkeys(filter(None, [*ratings.task.labels, *ratings.criterion.labels]))]
        )
    elements.caution(st.session_state.pop("rule_problem", ""))
    elements.caution(_on_moved_range(result))


def _on_moved_range(result: Analysis) -> str:
    """A warning once the rule has changed the range of final scores under the same pass mark."""
    if (mark := result.settings.pass_mark) is None:
        return ""
    now = score_range(result.ratings.unselected, result.settings.finals)
    if st.session_state.get("mark_and_rule", (None,))[0] != mark:
        st.session_state["mark_and_rule"] = mark, result.settings.finals
    _, then = st.session_state["mark_and_rule"]
    if (before := score_range(result.ratings.unselected, then)) == now:
        return ""
    return (
        f"Final scores now run from {now[0]:g} to {now[1]:g}, not {before[0]:g} to {before[1]:g}, "
        f"and the pass mark is still {mark:g}. Change it if it was meant for the earlier range."
    )


def ask_spare_reads(rule: FinalRule) -> None:
    """Draws the control for how many optional reads the queue lists."""
    controls.start_from("spare reads", {"rule spare_reads": rule.spare_reads})
    st.number_input(
        "Extra reads that you can afford",
        min_value=0,
        max_value=10**9,
        value=None,
        step=10,
        placeholder="2% of papers, at least 20",
        width=260,
        **_kept(rule, "spare_reads"),
    )


def _ask_number(rule: FinalRule, name: str, label: str, least: float, hint: str) -> None:
    st.number_input(
        label, least, value=None, step=1.0, format="%g", placeholder=hint, **_kept(rule, name)
    )


def _ask_weights(rule: FinalRule, names: list[str]) -> None:
    """A table, since a test can have hundreds of questions."""
    own = dict(rule.weights)
    names = [*names, *sorted(own.keys() - set(names))]
    # A new key for each set of weights, or the editor would replay its edits over a loaded file's.
    key = f"weights {hash((rule.weights, *names))}"

    def keep() -> None:
        edited = st.session_state[key]["edited_rows"]
        weights = own | {names[int(row)]: cells.get("weight") for row, cells in edited.items()}
        _change(rule, weights={name: w for name, w in weights.items() if w not in (None, 1)})

    st.data_editor(
        pd.DataFrame({"name": names, "weight": [float(own.get(name, 1)) for name in names]}),
        column_config={
            "name": st.column_config.TextColumn("Task or criterion", disabled=True),
            "weight": st.column_config.NumberColumn(
                "Weight (0 leaves it out)", min_value=0, max_value=_MOST
            ),
        },
        hide_index=True,
        width=480,
        key=key,
        on_change=keep,
    )


def _kept(rule: FinalRule, name: str) -> dict[str, Any]:
    """The arguments of a control whose changes are kept. Cleared, it gives the default."""
    key = f"rule {name}"

    def keep() -> None:
        value = st.session_state[key]
        _change(rule, **{name: getattr(FinalRule, name) if value is None else value})

    return {"key": key, "persist_state": "session", "on_change": keep}


def _change(rule: FinalRule, **changes: Any) -> None:
    try:
        policy.edits()["finals"] = replace(policy.edits().get("finals", rule), **changes)
    except InputError as error:
        st.session_state["rule_problem"] = str(error)
