"""Who agrees too well to be scoring independently."""

from functools import partial

import pandas as pd
import streamlit as st

from raterlens import counted
from raterlens_dashboard.ui import elements, on_demand, session
from raterlens_dashboard.views import machines, machines_charts, rasch
from raterlens_dashboard.views.common import tables

MOST_SHOWN = 1000


def show_figures() -> None:
    query = elements.search("find_machine")
    parts = {"Raters": partial(show_raters, query), "Pairs": partial(show_pairs, query)}
    on_demand.tabs("machines_tab", parts | {"The whole pool": show_pool})


def show_raters(query: str) -> None:
    st.text("This is how often each rater gives a partner's score, beside what is expected.")
    rows = tables.matching(study.of(machines.machine_raters), query)
    elements.table(
        rows,
        "Observed and expected agreement of each rater",
        result,
        file="agreement by rater",
        query=query,
    )


def show_pairs(query: str) -> None:
    st.text("This is how often each two raters give the same score, beside what is expected.")
    pairs = study.of(machines.machine_pairs)
    found = tables.matching(pairs, query)
    elements.table(
        found, "Agreement of each pair", file="agreement by pair", query=query, most=MOST_SHOWN
    )
    if pairs.isna().any(axis=None):
        elements.note("A figure is blank where the pair's shared scores are too few or too alike.")
    if hidden := len(result.pairs) - len(pairs):
        elements.note(
            f"Only in the workbook, on the Reports page: {counted(hidden, 'pair')} "
            f"with fewer than {result.settings.min_overlap} shared responses."
        )


def show_pool() -> None:
    st.text("Raters who lean on each other make scores look surer than they are, by this much.")
    elements.table(
        study.of(tables.figures, machines.DEPENDENCE_FIGURES),
        "The pool's dependence",
        file="dependence",
    )


study = session.study()
result = study.result

elements.lead(study.of(machines.lead))
elements.terms("rating_machine")
elements.flags(study.of(machines.machine_flags))
if len(study.of(machines.machine_flags)):
    elements.note(machines.BY_PAIRS_OF_SCORES)
if pd.isna(result.summary["exact"]):
    st.stop()

if has_expected := pd.notna(result.summary["exact_expected"]):
    elements.caution(rasch.thin_jmle(result))
    by_pair = study.of(machines_charts.by_pair)
    cards = st.grid(1 if by_pair is None else 2, min_column_width=380)
    with cards.card("By rater", caption="Each dot is a rater, with all their partners"):
        elements.chart(
            study.of(machines_charts.by_rater), "Observed against expected agreement by rater"
        )
    if by_pair is None:
        elements.note("No two raters share enough responses for a chart of pairs.")
    else:
        with cards.card("By pair", caption="Pairs who share little scatter by chance"):
            elements.chart(by_pair, "Observed against expected agreement by pair")
    elements.note(study.of(machines_charts.small_print))

on_demand.figures("The figures, by rater and by pair", show_figures, has_expected)
