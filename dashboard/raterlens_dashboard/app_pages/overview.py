"""The state of the pool, and who needs attention."""

import pandas as pd
import streamlit as st

from raterlens import counted
from raterlens_dashboard.ui import elements, logbook, on_demand, session
from raterlens_dashboard.views import (
    agreement,
    attention,
    clusters,
    engines,
    fairness,
    linking,
    overview,
    overview_charts,
    review_queue,
    standards,
    supervision,
    validity,
)
from raterlens_dashboard.views.common import tables


def show_statistics() -> None:
    elements.table(
        study.of(tables.figures, agreement.pool_figures(result)),
        "The pool's agreement statistics",
        file="agreement statistics",
    )


study = session.study()
result = study.result
has_agreement = pd.notna(result.summary["exact"])

elements.lead(study.of(overview.lead))
figures = study.of(overview.headline)
elements.metrics(figures)
elements.explain(result, [key for key, value in figures.items() if pd.isna(value)])
elements.note(study.of(overview.evidence))
elements.caution(
    result.validity.pool_drift if result.validity else "",
    study.of(engines.shifts),
    linking.unlinked(result),
    study.of(supervision.cautions),
    study.of(clusters.lead) if result.summary["clusters"] > 1 else "",
)

flags = logbook.flags(study)
if see_next := logbook.see_next(study):
    people, pool = st.container(key="halves").columns([3, 2], gap="medium")
    with people:
        st.header("Who needs attention", anchor=False)
        st.text(see_next)
        if len(current := attention.ongoing(flags)):
            logbook.show_flags(current)
            elements.note(attention.FLAG_CAUTION)
            elements.download_flags(current, "current flags")
    pool.header("The pool", anchor=False)
else:
    statuses = list(result.raters["status"])
    if result.flags.empty and statuses.count("fine") > statuses.count("too few to tell"):
        st.success("Nobody is flagged.", icon=":material/check_circle:")
    pool, people = st.container(), st.container()

cards = pool.grid(2, min_column_width=260)
if result.settings.standards:
    with cards.card("Standards"):
        st.text(study.of(standards.lead))
        elements.link("standards", "See each rater's verdicts")
if len(result.engines):
    with cards.card("Engines"):
        st.text(study.of(engines.lead))
        elements.link("engines", "See each engine against people")
if figures["queued"]:
    with cards.card("Review queue"):
        st.text(study.of(review_queue.lead))
        elements.link("queue", "Open the queue")
if result.ratings.subgroups:
    with cards.card("Fairness"):
        st.text(f"{study.of(fairness.lead)} {study.of(fairness.shared)}")
        elements.link("fairness", "See each rater by group")
if result.validity is not None:
    with cards.card("Validity papers"):
        st.text(study.of(validity.lead))
        elements.link("validity", "See each rater against the key")
if has_agreement:
    with cards.card("Two scores compared"):
        st.html(study.of(overview_charts.agreement_bar))
        elements.link("daily", "See the daily figures")
with cards.card("Raters"):
    st.html(study.of(overview_charts.roster))
    elements.link("leaderboard", "See the leaderboard")

if len(study.of(attention.to_back_read, 1)):
    heading = st.container(horizontal=True, vertical_alignment="bottom")
    heading.header("Back-read next", anchor=False)
    with heading:
        count = st.number_input("How many papers", 1, 500, 10, key="back_reads", width=160)
    st.text(attention.BACK_READS)
    papers = study.of(attention.to_back_read, count)
    elements.table(papers, "The papers to back-read next", file="back-read next")

if len(past := study.of(attention.ended)):
    with people:
        st.header("Earlier faults", anchor=False)
        elements.flags(past)
        elements.download_flags(past, "earlier flags")

on_demand.expander("Agreement statistics for the record", show_statistics)
if result.notes:
    with st.expander(f"{counted(len(result.notes), 'note')} on these ratings"):
        st.text("\n\n".join(result.notes))
