"""The filters and settings, which hold across pages."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

import pandas as pd
import streamlit as st

from raterlens.ratings import Facet, Ratings
from raterlens.settings import Ignorable, Match, Method, Scales, Settings
from raterlens_dashboard import periods
from raterlens_dashboard.candidates import with_mark_on_scale
from raterlens_dashboard.periods import Period
from raterlens_dashboard.study import Study
from raterlens_dashboard.ui import controls, policy

_METHODS: dict[Method, str] = {"pairwise": "Pairwise (recommended)", "jmle": "Joint, as in Facets"}
_SCALES: dict[Scales, str] = {
    "shared": "One for all",
    "criterion": "One per criterion",
    "task": "One per task",
    "item": "One per task and criterion",
    "rater": "One per rater",
}
_ANY_TIME = (datetime(1950, 1, 1), datetime(2100, 1, 1))
_MATCHES: dict[Match, str] = {"scores": "Equal scores", "levels": "Equal levels above the lowest"}


@dataclass(frozen=True)
class Selection:
    content: str
    """A fingerprint of the ratings that the choices apply to."""
    tasks: tuple[str, ...]
    criteria: tuple[str, ...]
    settings: Settings
    period: Period

    def study(self, ratings: Ratings) -> Study:
        if self.tasks or self.criteria or self.period != Period():
            ratings = ratings.select(
                self.tasks, self.criteria, self.period.since, self.period.until
            )
        return Study(ratings, with_mark_on_scale(self.settings, ratings))


def draw(ratings: Ratings, content: str) -> Selection:
    with st.sidebar, st.container(gap="xsmall"):
        period = _period(ratings)
        tasks = _filter("task", ratings.task, "All tasks")
        criteria = _filter("criterion", ratings.criterion, "All criteria")
        with st.expander("Analysis settings", icon=":material/tune:"):
            return Selection(content, tasks, criteria, _settings(ratings), period)


def clear_filters() -> None:
    for key in ("task", "criterion"):
        st.session_state[key] = []
    st.session_state.update(period=periods.EVERYTHING, since=None, until=None)


def as_chosen(settings: Settings) -> Settings:
    """With the visitor's choices, which stand even while there are no ratings to apply them to."""
    return replace(settings, **st.session_state.get("analysis", {}), **policy.edits())


def reset_settings() -> None:
    controls.start_again()
    st.session_state.pop("analysis", None)
    policy.forget()


def _start_from(settings: Settings) -> None:
    defaults = {key: getattr(settings, key) for key in ("method", "scales", "match", "min_overlap")}
    defaults |= {f"match_{name}": name not in settings.ignore for name in get_args(Ignorable)}
    controls.start_from("analysis", defaults)


def _period(ratings: Ratings) -> Period:
    if (extent := periods.extent(ratings)) is None:
        return Period()
    choice = st.selectbox(
        "Period",
        periods.CHOICES,
        key="period",
        on_change=_start_range,
        args=extent,
        bind="query-params",
        help="The last hour and today count back from the newest rating, not from the clock.",
    )
    if choice != periods.EVERYTHING:
        st.caption("Two scores are compared only if both fall in the period.")
    if choice != periods.RANGE:
        return Period.recent(choice, extent[1])
    st.caption("The ratings run from {:%Y-%m-%d %H:%M} to {:%Y-%m-%d %H:%M}.".format(*extent))
    return Period.between(_moment("From", "since"), _moment("Until", "until"))


def _start_range(oldest: pd.Timestamp, newest: pd.Timestamp) -> None:
    """Empty fields would open their calendars at today, which may be years from the ratings."""
    if st.session_state["period"] == periods.RANGE:
        since, until = (end.floor("min").to_pydatetime() for end in (oldest, newest))
        st.session_state.update(since=since, until=until)
        # Streamlit leaves the first value of a new control out of the address.
        st.query_params.update(since=f"{since:%Y-%m-%dT%H:%M}", until=f"{until:%Y-%m-%dT%H:%M}")


def _moment(label: str, key: str) -> datetime | None:
    """The bounds are fixed, so that a choice outlasts a change in the ratings."""
    return st.datetime_input(
        label, None, *_ANY_TIME, key=key, format="YYYY-MM-DD", step=60, bind="query-params"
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


def _settings(ratings: Ratings) -> Settings:
    _start_from(ratings.settings)
    method = st.selectbox(
        "Rasch estimation",
        list(_METHODS),
        format_func=_METHODS.__getitem__,
        key="method",
        persist_state="session",
        help="Joint estimation reproduces Facets, but misleads with few reads of each response.",
    )
    scales = st.selectbox(
        "Rating scales",
        list(_SCALES),
        index=None,
        format_func=_SCALES.__getitem__,
        placeholder="From the score ranges",
        key="scales",
        persist_state="session",
        help="Who has their own set of Rasch thresholds.",
    )
    match: Match = "scores"
    if scales == "rater":
        match = st.selectbox(
            "Agreement means",
            list(_MATCHES),
            format_func=_MATCHES.__getitem__,
            key="match",
            persist_state="session",
        )
    ignore = _ignored(ratings)
    overlap = st.number_input(
        "Minimum overlap",
        min_value=3,
        key="min_overlap",
        persist_state="session",
        help="Responses that two raters must share for their correlation to count.",
    )
    st.session_state["analysis"] = {
        "method": method,
        "scales": scales,
        "match": match,
        "ignore": ignore,
        "min_overlap": overlap,
    }
    return as_chosen(ratings.settings)


def _ignored(ratings: Ratings) -> tuple[Ignorable, ...]:
    facets: dict[Ignorable, Facet] = {"task": ratings.task, "criterion": ratings.criterion}
    return tuple(
        name
        for name, facet in facets.items()
        if facet.size > 1
        and not st.checkbox(
            f"{name.capitalize()} must match",
            key=f"match_{name}",
            persist_state="session",
            help=f"Compare two scores of a response only if they are for the same {name}.",
        )
    )
