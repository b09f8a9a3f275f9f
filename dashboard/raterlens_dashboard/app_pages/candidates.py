"""Final scores, one candidate's record, and what the raters mean for those they scored."""

import streamlit as st

from raterlens import Analysis
from raterlens_dashboard.ui import (
    appeal,
    elements,
    final_rule,
    label_pages,
    logbook,
    on_demand,
    policy,
    saving,
    session,
)
from raterlens_dashboard.views import candidates, candidates_charts, finals, finals_charts

MOST_SHOWN = 5000

study = session.study()
result = study.result
if not result.ratings.is_ordered:
    label_pages.consensus(study)
    st.stop()


def final_scores() -> None:
    if result.finals.empty:
        st.text("There is no paper here for the rule to give a final score.")
        return
    st.text("Each paper's final score comes from its reads, by the programme's rule.")
    with st.container():
        logbook.warn_of_unchecked(study)
    cards = st.grid(2, min_column_width=420)
    with cards.card("Where the scores come from"):
        st.html(study.of(finals_charts.sources))
        if study.of(finals.waiting):
            elements.link("queue", "Open the queue")
    with cards.card("The programme's rule"):
        st.text(study.of(finals.rule_in_words))
    if result.settings.pass_mark is not None or result.ratings.unselected.task.size > 1:
        st.header("Each candidate", anchor=False)
        outcomes = study.of(finals.outcomes).rename(columns={"papers": "candidate_papers"})
        elements.table(outcomes, "Each candidate's outcome", file="outcomes", most=MOST_SHOWN)
        on_demand.figures("Each paper", each_paper)
    else:
        st.header("Each paper", anchor=False)
        each_paper()


def each_paper() -> None:
    papers = study.of(finals.papers)
    elements.table(papers, "Each paper's final score", file="final scores", most=MOST_SHOWN)
    if result.ratings.whole is not None:
        elements.note("The filters choose the papers. Each final score rests on all of its reads.")


def rule() -> None:
    st.text("The rule decides when a paper needs another read, and which scores count.")
    elements.note(study.of(finals.rule_in_words))
    final_rule.ask_rule(result)
    saving.offer_settings_file()


def one_candidate() -> None:
    st.text("Look up a candidate to see every read of their work.")
    appeal.show(study)


def effect_of_raters() -> None:
    st.text(study.of(candidates.effect))
    if candidates.is_calibrated(result):
        elements.terms("raw", "calibrated")
        in_doubt()
        cards = st.grid(2, min_column_width=420)
        with cards.card("What another read buys"):
            st.text(study.of(candidates.worth))
            elements.table(
                result.worth_of_reads, "Reliability by the number of reads", file="worth of reads"
            )
        with cards.card(
            "How far scores move", caption="Up after harsh raters, down after kind ones"
        ):
            elements.chart(study.of(candidates_charts.moves), "Calibrated less raw scores")
    st.header("Every response", anchor=False)
    elements.table(result.responses, "Raw and calibrated scores", file="responses", most=MOST_SHOWN)


def in_doubt() -> None:
    if (mark := result.settings.pass_mark) is None or result.finals.empty:
        return
    st.header("Whose result depends on their raters", anchor=False)
    doubtful = study.of(Analysis.at_pass_mark, mark)
    st.text(candidates.at_the_mark(result, doubtful, mark))
    elements.table(
        candidates.results_in_words(doubtful),
        "The results in doubt, the most doubtful first",
        file=f"results in doubt at {mark:g}",
        most=MOST_SHOWN,
    )


elements.lead(f"{study.of(finals.lead)} {study.of(finals.passing)}".strip())
policy.ask_pass_mark(result.ratings, result.settings)
on_demand.tabs(
    "candidates",
    {
        "Final scores": final_scores,
        "Change the rule": rule,
        "One candidate": one_candidate,
        "Effect of raters": effect_of_raters,
    },
)
