"""The log on a rater's page, and the flags' states on the Overview."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from raterlens import Action, Entry, InputError, Ratings, papers_of
from raterlens_dashboard.ui import account, elements, links, on_demand, programme, session
from raterlens_dashboard.views import actions, attention, periods
from raterlens_dashboard.workspace.study import Study

_MOST_PAPERS = 1000
_MOST_LINKS = 10
_LONGEST_NOTE = 4000
_NEEDS_A_PROGRAMME = "To log what you do, serve a file, or keep an upload on the Data page."
_ANY_TIME = (datetime(1950, 1, 1), datetime(2100, 1, 1))


def flags(study: Study) -> pd.DataFrame:
    """The flags, with their states where there is a log."""
    return study.of(actions.flags, programme.log()) if programme.current() else study.result.flags


def see_next(study: Study) -> str:
    log = programme.log()
    return study.of(actions.see_next, log) if log else study.of(attention.see_next)


def show_flags(current: pd.DataFrame) -> None:
    """The flags that want a leader, and then, folded, those in hand."""
    is_held = current.get("state", pd.Series("", current.index)) == "in hand"
    if not is_held.all():
        elements.flags(current[~is_held])
    if is_held.any():
        with st.expander("In hand", icon=":material/check:"):
            elements.flags(current[is_held])


def warn_of_unchecked(study: Study) -> None:
    """Says which final scores still rest on a rater who was taken off, with a way to each list."""
    log = programme.log()
    if not log or (counts := study.of(actions.unchecked, _ratings(), log)).empty:
        return
    elements.caution(actions.unchecked_caution(counts))
    with st.container(horizontal=True):
        for name, count in counts.nlargest(_MOST_LINKS).items():
            label = elements.literal(f"Open the list of {name} ({count:,})")
            address = links.address(str(name))
            st.page_link(
                links.RATER_PAGE, label=label, icon=":material/replay:", query_params=address
            )


def marks(name: str) -> tuple[tuple[pd.Timestamp, str], ...]:
    return actions.marks(_ratings(), programme.log(), name)


def show(study: Study, name: str) -> None:
    """What was done about this rater, whether it worked, and the papers to score again."""
    log = programme.log()
    with st.container():
        if programme.current():
            _show_log(study, name, log)
        else:
            elements.note(_NEEDS_A_PROGRAMME)
        show_papers = partial(_show_papers, study, name)
        if log and name in study.of(actions.taken_off, log):
            st.header("Papers to score again", anchor=False)
            show_papers()
        elif _is_flagged(study, name):
            on_demand.expander("Papers to score again", show_papers, ":material/replay:")


def _show_log(study: Study, name: str, log: actions.Log) -> None:
    own = tuple(entry for entry in log if entry.rater == name)
    # One place whatever it holds, so that the form below is not rebuilt.
    with st.container():
        if own:
            with st.card("Log", icon=":material/history:"):
                if said := study.of(actions.outcome, log, name):
                    st.text(said)
                    elements.note(study.of(actions.levels, log, name))
                _show_entries(name, own)
    fold = on_demand.fold("Log what you did", ":material/edit_note:")
    if on_demand.is_open(fold):
        st.session_state["log opened for"] = name
    # Once opened it is drawn even when folded, or an unsent note would be lost.
    if st.session_state.get("log opened for") == name:
        with fold:
            _ask_for_entry(name, own, study.of(actions.open_concerns, log, name))


def show_for_sets(names: list[str]) -> None:
    """The log of any one of these takers of sets, who may have no live read and so no page."""
    with st.card("Log", icon=":material/edit_note:"):
        if not programme.current():
            elements.note(_NEEDS_A_PROGRAMME)
        elif name := st.selectbox("Whose log", names, index=None, key="log_of", width=320):
            own = tuple(entry for entry in programme.log() if entry.rater == name)
            _ask_for_entry(name, own, {})
            _show_entries(name, own)


def _show_entries(name: str, own: actions.Log) -> None:
    if own:
        rows = actions.entries(_ratings(), own).drop(columns="rater")
        elements.table(rows, f"The log of {name}")


def _ask_for_entry(name: str, own: actions.Log, concerns: Mapping[str, str]) -> None:
    """The form's keys change only once it is saved, so that a failure loses no note."""
    key = f"log {st.session_state.get('entries_made', 0)} {name}"
    with st.form(key, border=False, enter_to_submit=False):
        choices = [action for action in get_args(Action) if action != "withdrawn"]
        st.pills("What was done", choices, format_func=actions.label, key=f"{key} action")
        if len(concerns) > 1:
            st.pills(
                "About which flags, if not all",
                list(concerns),
                selection_mode="multi",
                format_func=lambda concern: elements.literal(concerns[concern]),
                key=f"{key} about",
            )
        st.text_input("Note", max_chars=_LONGEST_NOTE, key=f"{key} note")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _ask_details(key, own)
            st.form_submit_button(
                "Add to the log", type="primary", on_click=_add, args=(key, name, tuple(concerns))
            )


def _ask_details(key: str, own: actions.Log) -> None:
    ratings = _ratings()
    if not account.who():
        typed = st.session_state.get("typed_name", "")
        st.text_input("Your name", typed, max_chars=80, key=f"{key} who", width=180)
    if ratings.time is not None:
        st.datetime_input(
            f"When, if not now{periods.named(ratings.zone)}",
            None,
            *_ANY_TIME,
            key=f"{key} time",
            format="YYYY-MM-DD",
            width=220,
            help="By the clock of the ratings. If they name no zone, now is by the server's.",
        )
    numbers = [entry.number for entry in own]
    st.selectbox(
        "Corrects entry",
        numbers,
        index=None,
        placeholder="None",
        key=f"{key} corrects",
        disabled=not numbers,
        width=160,
        help="The earlier entry stays on record, but no longer counts. To withdraw it and put "
        "nothing in its place, choose no action.",
    )


def _add(key: str, name: str, concerns: tuple[str, ...]) -> None:
    state, opened = st.session_state, programme.current()
    if opened and programme.attempt(lambda: opened.add(_entry(key, name, concerns))):
        state["entries_made"] = state.get("entries_made", 0) + 1
        state["typed_name"] = state.get(f"{key} who", "")
    elif opened:
        # The page's own message is at its top, out of sight from here.
        st.toast(
            "Nothing was added to the log. The top of the page says why.", icon=":material/error:"
        )


def _entry(key: str, name: str, concerns: tuple[str, ...]) -> Entry:
    parts = ("action", "note", "who", "time", "corrects")
    action, note, typed, time, corrects = (st.session_state.get(f"{key} {p}") for p in parts)
    if not (action or corrects):
        raise InputError("Choose what was done.")
    ratings = _ratings()
    papers = None
    if ratings.time is None:
        papers = papers_of(ratings, name) if name in ratings.rater.labels else ()
    entry = Entry(name, "withdrawn", _now(ratings), concerns, papers)
    # A correction answers what the entry did, when it did.
    entry = next((e for e in programme.log() if e.number == corrects), entry)
    return replace(
        entry,
        action=action or "withdrawn",
        concerns=tuple(st.session_state.get(f"{key} about") or entry.concerns),
        time=time.replace(tzinfo=ratings.zone) if time else entry.time,
        note=(note or "").strip(),
        who=account.who() or (f"{typed.strip()} (typed)" if typed and typed.strip() else ""),
        corrects=corrects,
    )


def _now(ratings: Ratings) -> datetime:
    """Ratings without a zone may be on a clock ahead of ours, but none that is here is to come."""
    if ratings.zone:
        return datetime.now(UTC)
    span = ratings.time_span
    return max(datetime.now(), span[1].to_pydatetime()) if span else datetime.now()


def _show_papers(study: Study, name: str) -> None:
    is_whole = not _is_flagged(study, name) or st.toggle("All their papers, flagged or not")
    papers = study.of(actions.papers, _ratings(), name, is_whole)
    st.text(actions.papers_lead(papers, name, is_whole))
    elements.table(papers, f"To score again, of {name}", most=_MOST_PAPERS)
    elements.note(actions.HOW_TO_REPLACE)
    if not is_whole:
        elements.note("Where a stretch begins and ends is an estimate, from the ratings in view.")


def _is_flagged(study: Study, name: str) -> bool:
    return name in study.of(attention.ever_flagged)


def _ratings() -> Ratings:
    """The whole source, whatever is filtered."""
    ratings = session.view().ratings
    assert ratings is not None
    return ratings
