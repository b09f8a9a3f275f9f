"""The filters and settings, which hold across pages."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from raterlens import Facet, Ignorable, Match, Method, Ratings, Scales, Settings
from raterlens_dashboard.ui import controls, on_demand, policy
from raterlens_dashboard.views import periods
from raterlens_dashboard.views.candidates import with_mark_on_scale
from raterlens_dashboard.views.periods import Period
from raterlens_dashboard.workspace.study import Study

_METHODS: dict[Method, str] = {"pairwise": "Pairwise (recommended)", "jmle": "Joint, as in Facets"}
_SCALES: dict[Scales, str] = {
    "shared": "One for all",
    "criterion": "One per criterion",
    "task": "One per task",
    "item": "One per task and criterion",
    "rater": "One per rater",
}
_CONTROLLED = ("method", "scales", "match", "min_overlap")
_UNSET: dict[str, Any] = {"period": periods.EVERYTHING, "task": [], "criterion": [], "team": []}
"""Each filter's key, and its value while it lets everything through."""
_ANY_TIME = (datetime(1950, 1, 1), datetime(2100, 1, 1))
_MATCHES: dict[Match, str] = {"scores": "Equal scores", "levels": "Equal levels above the lowest"}


@dataclass(frozen=True)
class Selection:
    content: str
    """A fingerprint of the ratings that the choices apply to."""
    settings: Settings
    tasks: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    period: Period = field(default_factory=Period)
    teams: tuple[str, ...] = field(default=(), compare=False)
    """They narrow lists, and leave the analysis alone: a rater is judged in the whole pool."""

    def study(self, ratings: Ratings) -> Study:
        if self.tasks or self.criteria or self.period != Period():
            ratings = ratings.select(
                self.tasks, self.criteria, self.period.since, self.period.until
            )
        return Study(ratings, with_mark_on_scale(self.settings, ratings))


def draw(ratings: Ratings, content: str) -> Selection:
    """The filters and settings that the visitor has chosen, having drawn their controls."""
    with st.sidebar, st.container(gap="xsmall"):
        selection = Selection(content, as_chosen(ratings.settings))
        facets = (ratings.task, ratings.criterion, ratings.team)
        if ratings.time_span or any(facet and facet.size > 1 for facet in facets):
            selection = _filtered(selection, ratings)
        ask = partial(_ask_settings, ratings, selection.settings)
        on_demand.expander("Analysis settings", ask, ":material/tune:")
    return selection


def _filtered(selection: Selection, ratings: Ratings) -> Selection:
    """The selection with the filters, whose controls are folded until they are wanted.

    The browser draws every control anew on each page, at a third of an empty page's cost for
    these. One that is in use must be drawn even so, as only then does it stay in the address.
    """
    state = st.session_state
    is_in_use = any(
        key in st.query_params or state.get(key, unset) != unset for key, unset in _UNSET.items()
    )
    fold = on_demand.fold("Filters", ":material/filter_alt:", state.get("filters open", is_in_use))
    state["filters open"] = fold.open
    if not (is_in_use or on_demand.is_open(fold)):
        return selection
    with fold, st.container(gap="xsmall"):
        period = _period(ratings)
        tasks = _filter("task", ratings.task, "All tasks")
        criteria = _filter("criterion", ratings.criterion, "All criteria")
        teams = _filter("team", ratings.team, "All teams") if ratings.team else ()
        if teams:
            st.caption("A team narrows only the queue and the leaderboard's table.")
    return replace(selection, tasks=tasks, criteria=criteria, period=period, teams=teams)


def clear_filters() -> None:
    st.session_state.update(deepcopy(_UNSET), since=None, until=None, since_follows=None)


def period_as_chosen() -> list[Any]:
    """What the period's controls hold: "Last hour" itself, and not the times that it now means."""
    state = st.session_state
    return [state.get("period", periods.EVERYTHING), state.get("since"), state.get("until")]


def as_chosen(settings: Settings) -> Settings:
    """These settings with the visitor's changes, which stand whatever ratings are opened."""
    changes = dict(_edits())
    matched = {name: changes.pop(f"match_{name}", None) for name in get_args(Ignorable)}
    if any(must is not None for must in matched.values()):
        changes["ignore"] = tuple(
            name
            for name, must in matched.items()
            if (name in settings.ignore if must is None else not must)
        )
    if changes.get("scales", settings.scales) != "rater":
        settings = replace(settings, match="scores")
        changes.pop("match", None)
    return settings.changed(**changes, **policy.edits())


def reset_settings() -> None:
    controls.start_again()
    _edits().clear()
    policy.forget()


def take_over(settings: Settings) -> None:
    """Makes these settings, but for how to read, the visitor's changes: `as_chosen` in reverse."""
    usual = Settings(read=settings.read, insisted=settings.insisted)
    stated = {
        name: value
        for name, value in vars(settings).items()
        if value != getattr(usual, name) or name in settings.insisted
    }
    own = {name: stated.pop(name) for name in _CONTROLLED if name in stated}
    if (ignored := stated.pop("ignore", None)) is not None:
        own |= {f"match_{name}": name not in ignored for name in get_args(Ignorable)}
    st.session_state.update(analysis=own, policy=stated)


def spell_out(model: Settings) -> None:
    """Adds to the visitor's changes those parts of a Facets file's model that they rest on."""
    edits = _edits()
    if "match" in edits and model.scales:
        edits.setdefault("scales", model.scales)
    matched = {f"match_{name}": name not in model.ignore for name in get_args(Ignorable)}
    if matched.keys() & edits.keys():
        edits.update(matched | edits)


def _edits() -> dict[str, Any]:
    """The controls that the visitor has changed, by key. The rest follow the files."""
    return st.session_state.setdefault("analysis", {})


def _kept(key: str) -> dict[str, Any]:
    """The arguments of a control whose changes are kept."""

    def keep() -> None:
        _edits()[key] = st.session_state[key]
        if st.session_state[key] is None:
            # A cleared control gives the say back to the files, and must show what they say.
            del _edits()[key]
            controls.start_again("analysis")

    return {"key": key, "persist_state": "session", "on_change": keep}


def _start_from(settings: Settings) -> None:
    defaults = {key: getattr(settings, key) for key in _CONTROLLED}
    defaults |= {f"match_{name}": name not in settings.ignore for name in get_args(Ignorable)}
    controls.start_from("analysis", defaults)


def _period(ratings: Ratings) -> Period:
    if (span := ratings.time_span) is None:
        return Period()
    choice = st.selectbox(
        f"Period{periods.named(ratings.zone)}",
        periods.CHOICES,
        key="period",
        on_change=_start_range,
        args=span[:1],
        bind="query-params",
        help="The last hour and today count back from the newest rating, not from the clock.",
    )
    if choice != periods.EVERYTHING:
        st.caption("Two scores are compared only if both fall in the period.")
    if choice != periods.RANGE:
        return Period.recent(choice, span[1], ratings.zone)
    st.caption("The ratings run from {:%Y-%m-%d %H:%M} to {:%Y-%m-%d %H:%M}.".format(*span))
    if st.session_state.get("since_follows"):
        _follow_oldest(span[0])
    since = _moment("From", "since", "Clear it to start with the oldest rating.")
    until = _moment("Until", "until", "While it is empty, new ratings go on arriving.")
    return Period.between(since, until, ratings.zone)


def _start_range(oldest: pd.Timestamp) -> None:
    """Starts a new range at the oldest rating.

    An empty start would open its calendar at today, which may be years from the ratings.
    """
    if st.session_state["period"] == periods.RANGE:
        st.session_state.update(until=None, since_follows=None)
        _follow_oldest(oldest)
        # Streamlit leaves the first value of a new control out of the address.
        st.query_params.update(since=f"{oldest:%Y-%m-%dT%H:%M}")


def _follow_oldest(oldest: pd.Timestamp) -> None:
    """Moves the range's start to the oldest rating.

    A start that nobody chose must shut out no rating, even one that arrives late.
    """
    since = oldest.floor("min").to_pydatetime()
    if st.session_state.get("since_follows") != since:
        st.session_state.update(since=since, since_follows=since)


def _moment(label: str, key: str, hint: str) -> datetime | None:
    """The time typed in a control. Its bounds are fixed, so that it outlasts new ratings."""
    return st.datetime_input(
        label,
        None,
        *_ANY_TIME,
        key=key,
        format="YYYY-MM-DD",
        step=60,
        bind="query-params",
        help=hint,
        on_change=lambda: st.session_state.pop(f"{key}_follows", None),
    )


def _filter(key: str, facet: Facet, everything: str) -> tuple[str, ...]:
    if facet.size < 2:
        return ()
    names = st.multiselect(
        key.capitalize(),
        list(facet.labels),
        key=key,
        placeholder=everything,
        bind="query-params",
        label_visibility="collapsed",
    )
    return tuple(sorted(names))


def _ask_settings(ratings: Ratings, settings: Settings) -> None:
    _start_from(settings)
    st.selectbox(
        "Rasch estimation",
        list(_METHODS),
        format_func=_METHODS.__getitem__,
        help="Joint estimation reproduces Facets, but misleads with few reads of each response.",
        **_kept("method"),
    )
    st.selectbox(
        "Rating scales",
        list(_SCALES),
        index=None,
        format_func=_SCALES.__getitem__,
        placeholder="From the score ranges",
        help="Who has their own set of Rasch thresholds.",
        **_kept("scales"),
    )
    if settings.scales == "rater":
        st.selectbox(
            "Agreement means", list(_MATCHES), format_func=_MATCHES.__getitem__, **_kept("match")
        )
    for name in get_args(Ignorable):
        if getattr(ratings, name).size > 1:
            st.checkbox(
                f"{name.capitalize()} must match",
                help=f"Compare two scores of a response only if they are for the same {name}.",
                **_kept(f"match_{name}"),
            )
    st.number_input(
        "Minimum overlap",
        min_value=3,
        help="Responses that two raters must share for their correlation to count.",
        **_kept("min_overlap"),
    )
