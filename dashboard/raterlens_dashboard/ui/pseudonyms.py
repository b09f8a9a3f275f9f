"""The switches that say which names a report holds, and the files that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256

import streamlit as st

from raterlens import Choices, counted
from raterlens.pseudonyms import keepable, pseudonymise
from raterlens_dashboard.reports.subject import Subject, key_file, under_pseudonyms
from raterlens_dashboard.ui import downloads, elements, saving, session, sidebar
from raterlens_dashboard.views.periods import Period
from raterlens_dashboard.workspace.study import Study

_SWITCH = "pseudonyms"
_KINDS = {"task": "tasks", "criterion": "criteria", "grade": "grades", "code": "condition codes"}
_KINDS["subgroup"] = "subgroups"
_OUT_OF_STEP = """
body:has([class*="st-key-{name}"] input:checked) [data-key*="-{name}-off-"],
body:has([class*="st-key-{name}"] input:not(:checked)) [data-key*="-{name}-on-"]
"""
_BOXES = [f"keep_{kind}" for kind in _KINDS]
# A switch moves at once, but its buttons only when the server has answered. Until then they
# would give the other file, so the browser itself hides them.
_STYLE = ",".join(_OUT_OF_STEP.format(name=name) for name in (_SWITCH, *_BOXES))
_STYLE += "{ visibility: hidden; }"


@dataclass(frozen=True)
class Naming:
    hidden: Callable[[], Subject] | None
    """Gives the analysis under pseudonyms; None while they are off."""
    switches: dict[str, bool]

    @property
    def key(self) -> str:
        """How the switches stood, as the key of a button whose file depends on them."""
        states = (f"-{name}-{'on' if is_on else 'off'}-" for name, is_on in self.switches.items())
        return "file" + "".join(states)


@dataclass(frozen=True)
class _Held:
    choices: object
    under: Callable[[tuple[str, ...]], Subject]
    key_file: tuple[str, bytes]
    keepable: dict[str, list[str]]
    ratings: int


def choose(study: Study) -> Naming:
    """How the switches stand, having drawn them and, with pseudonyms on, the key's button."""
    st.html(f"<style>{_STYLE}</style>")
    label = "Use pseudonyms in the report and the workbook"
    if not st.toggle(label, key=_SWITCH, persist_state="session", bind="query-params"):
        st.session_state.pop("held_ratings", None)
        return Naming(None, {_SWITCH: False})
    held = _held(study)
    elements.note(
        "Every name is replaced, unless you keep it below. Download the key too, and keep it to "
        f"yourself. These files stay with the {counted(held.ratings, 'rating')} that the "
        "key was made for: switch this off and on again to take in newer ones."
    )
    ticked = {kind: _is_kept(kind, names) for kind, names in held.keepable.items()}
    keep = tuple(name for kind, names in held.keepable.items() if ticked[kind] for name in names)
    name, key = held.key_file
    downloads.offer("Download the key", lambda: key, name)
    boxes = {f"keep_{kind}": is_ticked for kind, is_ticked in ticked.items()}
    return Naming(partial(held.under, keep), {_SWITCH: True} | boxes)


def _held(study: Study) -> _Held:
    """The ratings that the pseudonyms were made for.

    Held still, since one new rating between two downloads would part a report from its key.
    """
    selection = session.view().selection
    assert selection
    # "Last hour" moves with the ratings, so the period counts as it was chosen.
    when = sidebar.period_as_chosen()
    # Nor does it count that a followed source's plan has settled meanwhile.
    settings = replace(selection.settings, read=Choices())
    choices = (replace(selection, period=Period(), settings=settings), when)
    held = st.session_state.get("held_ratings")
    if held is None or held.choices != choices:
        ratings, under = (
            study.result.ratings,
            partial(study.of, under_pseudonyms, *saving.filters()),
        )
        held = _Held(
            choices, under, key_file(pseudonymise(ratings)), keepable(ratings), len(ratings)
        )
        st.session_state["held_ratings"] = held
    return held


def _is_kept(kind: str, names: list[str]) -> bool:
    """Whether these names are ticked to be kept.

    A tick is for these very names, all shown: any other list starts without one.
    """
    listing = " · ".join(names)
    return st.checkbox(
        f"Keep these {_KINDS[kind]}, if they name nobody: {elements.literal(listing)}",
        key=f"keep_{kind}_{sha256(repr(names).encode()).hexdigest()[:16]}",
        persist_state="session",
    )
