"""The live indicator, which also brings an open page up to date."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING

import streamlit as st

from raterlens import Choices, EmptyError, counted
from raterlens.reading import Misfit
from raterlens_dashboard.ui import elements, session
from raterlens_dashboard.views import intake, proposals
from raterlens_dashboard.workspace.live.follower import State
from raterlens_dashboard.workspace.sources import DemoSource

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

TICK_SECONDS = 0.5
_MOST_OFFERS = 3


def indicate(heading: "DeltaGenerator") -> None:
    """Draws the live indicator, if the source is followed.

    Its parts keep their places whatever the state, so that no control below is rebuilt.
    """
    view, banner, offers = session.view(), st.empty(), st.container()
    if view.state is None or view.follower is None:
        return
    follower, settings, first = view.follower, view.read_with, [view.state]
    with heading:
        # The page's own run draws what it was made from; only later ticks look again.
        _tick(lambda: first.pop() if first else follower.state(settings), banner)
    if view.state.misfits and not isinstance(view.source, DemoSource):
        with offers:
            _offer_wider_scales(view.state.misfits, view.choices)


def _offer_wider_scales(found: Sequence[Misfit], choices: Choices) -> None:
    """A button for each score, since one of them may be real and another a slip."""
    with st.container(key="misfits", horizontal=True, vertical_alignment="center", border=True):
        st.text(intake.off_scale(found), width="stretch")
        for place, misfit in enumerate([m for m in found if m.wider][:_MOST_OFFERS]):
            st.button(
                elements.literal(f"Widen the scale for {misfit.score:.20}"),
                key=f"widen {place}",
                help=elements.literal(f"{misfit.about or 'The scale'} becomes {misfit.wider}."),
                on_click=session.correct,
                args=(misfit.widening(choices),),
            )


@st.fragment(run_every=TICK_SECONDS)
def _tick(look: Callable[[], State], banner: "DeltaGenerator") -> None:
    state, shown = look(), session.view().state
    if shown is not None and _needs_a_new_page(shown, state):
        st.session_state["refreshing"] = True
        st.rerun()
    with st.container(key="live", width="content", horizontal=True):
        _badge(state)
        if unfit := _unfit(state):
            label = f"{counted(unfit, 'score')} off the scale"
            st.badge(label, icon=":material/straighten:", color="orange")
    _explain(state, banner)


def _needs_a_new_page(shown: State, state: State) -> bool:
    if state.reading is None:
        return shown.reading is not None or str(shown.error) != str(state.error)
    return state.reading is not shown.reading or session.asked(state) is not session.asked(shown)


def _unfit(state: State) -> int:
    return sum(misfit.ratings for misfit in state.misfits)


def _badge(state: State) -> None:
    if state.updated is None or state.confirmed is None:
        st.badge("Waiting for ratings", icon=":material/hourglass_empty:", color="gray")
    elif state.error:
        label = f"Not updating · {_age(state.confirmed)} old"
        st.badge(label, icon=":material/sync_problem:", color="orange")
    elif state.newly_set_aside:
        label = f"New rows set aside · updated {_moment(state.updated)}"
        st.badge(label, icon=":material/sync_problem:", color="orange")
    else:
        label = f"Live · updated {_moment(state.updated)}"
        st.badge(label, icon=":material/sensors:", color="green")


def _explain(state: State, banner: "DeltaGenerator") -> None:
    if state.error and state.reading and state.confirmed:
        cause = "The source now holds no ratings. " if isinstance(state.error, EmptyError) else ""
        why = proposals.asked(question) if (question := session.asked(state)) else state.error
        banner.warning(
            elements.literal(f"{cause}{why} RaterLens keeps trying."),
            title=f"These are the last good results, from {_moment(state.confirmed)}",
            icon=":material/history:",
        )
    elif state.newly_set_aside > _unfit(state) and state.updated:
        banner.warning(
            f"RaterLens has since set aside {counted(state.newly_set_aside, 'rating')}, which is "
            "all that arrived. The Data page gives the reasons.",
            title=f"No usable rating has arrived since {_moment(state.updated)}",
            icon=":material/history:",
        )
    elif state.snapshot and state.snapshot.note:
        banner.caption(elements.literal(state.snapshot.note))
    elif state.replanned:
        banner.caption(
            f"At {_moment(state.replanned)} the source stopped fitting the way it had been read, "
            "and was read afresh. The Data page shows how."
        )
    else:
        banner.empty()


def _moment(when: datetime) -> str:
    return f"{when:%H:%M:%S}" if when.date() == date.today() else f"{when:%d %b, %H:%M}"


def _age(since: datetime) -> str:
    seconds = max(int(datetime.now().timestamp() - since.timestamp()), 0)
    if seconds < 120:
        return counted(seconds, "second")
    return counted(seconds // 60, "minute") if seconds < 7200 else counted(seconds // 3600, "hour")
