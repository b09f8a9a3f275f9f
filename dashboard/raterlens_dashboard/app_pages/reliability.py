"""How much of each rater's scoring is signal, by each estimate, and why they differ."""

from functools import partial

import streamlit as st

from raterlens_dashboard.ui import elements, label_pages, on_demand, session
from raterlens_dashboard.views import clusters, machines, reliability, reliability_charts
from raterlens_dashboard.views.common import sentences, tables
from raterlens_dashboard.views.common.glossary import term


def show_figures() -> None:
    query = elements.search("find_reliability")
    parts = {"Estimates": partial(show_estimates, query), "Triads": partial(show_triads, query)}
    on_demand.tabs("reliability_tab", parts)


def show_estimates(query: str) -> None:
    st.text("The nearer a figure is to 1, the less of that rater's scoring is chance.")
    rows = tables.matching(study.of(reliability.estimates), query)
    elements.table(rows, "Each rater's reliability", result, file="reliability", query=query)


def show_triads(query: str) -> None:
    st.text("A triad is three raters who all share work; a steady estimate is alike in each.")
    if len(rows := study.of(reliability.triads)):
        elements.table(
            tables.matching(rows, query),
            "MIC and DAF over each rater's triads",
            file="triads",
            query=query,
        )
        elements.note("A spread needs two triads, and skewness three; with fewer they are blank.")
    else:
        elements.note(sentences.reason(result, "daf"))


def show_differences() -> None:
    cards = st.grid(len(reliability.ESTIMATES))
    for key in reliability.ESTIMATES:
        with cards.card(term(key).label):
            if result.raters[key].notna().any():
                st.text(reliability.WHY_ESTIMATES_DIFFER[key])
            else:
                elements.note(f"Not available here. {sentences.reason(result, key)}")
    if result.summary["clusters"] > 1:
        elements.note(
            "Reliability is measured within a rater's own cluster. The other three compare them "
            "with everyone, and so are lower."
        )
    elements.note(
        "None of them sees severity: a rater who is always two points high is perfectly reliable. "
        "The leaderboard counts both."
    )


study = session.study()
result = study.result
if not result.ratings.is_ordered:
    label_pages.agreement(study)
    st.stop()

elements.lead(study.of(reliability.lead))
elements.caution(
    study.of(machines.flattery),
    study.of(clusters.within_clusters),
    study.of(reliability.unidentified),
)
if result.advice["purpose"].eq("reliability").any():
    st.page_link(
        "app_pages/linking.py", label="See the reads that would help", icon=":material/link:"
    )
if (figure := study.of(reliability_charts.estimates)) is None:
    st.stop()
elements.chart(figure, "The estimates of each rater's reliability")
elements.terms(
    *(key for key in (*reliability.ESTIMATES, "retest") if result.raters[key].notna().any())
)

on_demand.figures("Each rater's reliability, MIC, DAF and r_it", show_figures)
on_demand.expander("Why the estimates differ", show_differences)
