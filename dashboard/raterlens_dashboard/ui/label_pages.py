"""The pages for labels with no order."""

from functools import partial

import pandas as pd
import streamlit as st

from raterlens import Analysis
from raterlens_dashboard.ui import appeal, closing, elements, logbook, on_demand, session, trends
from raterlens_dashboard.views import finals, labels, labels_charts, leaderboard, profile
from raterlens_dashboard.views.common import tables
from raterlens_dashboard.views.trend_charts import BESIDE_EVERYONE, against_key, against_peers
from raterlens_dashboard.workspace.study import Study

_MOST_SHOWN = 1000


def standings(study: Study) -> None:
    """The Leaderboard page."""
    result = study.result
    elements.lead(study.of(leaderboard.lead))
    if (figure := study.of(labels_charts.match_gaps)) is not None:
        with st.card("Matching the other readers or the key", caption=labels.GAP_CAPTION):
            elements.chart(figure, "Each rater's matches against colleagues', best first")
    query = elements.search("find_rater")
    board = tables.matching(study.of(leaderboard.standings), query)
    if (chosen := session.view().selection) and chosen.teams:
        board = board[board.index.isin(study.of(leaderboard.members, chosen.teams))]
    board = board[[*leaderboard.divisions(result), *labels.BOARD]]
    board = board if result.validity else board.drop(columns="validity_exact")
    elements.table(board, "The raters, best first", result, file="leaderboard", query=query)
    elements.explain(result, labels.NEEDING_ORDER)
    closing.offer(study)


def agreement(study: Study) -> None:
    """The Reliability page."""
    result = study.result
    elements.lead(f"{labels.agreement(result)} {labels.most_confused(result)}".strip())
    figures = {key: result.summary[key] for key in labels.POOL_FIGURES}
    elements.metrics(figures)
    elements.explain(result, [key for key, value in figures.items() if pd.isna(value)])
    if len(result.confusions):
        st.header("Which labels are confused", anchor=False)
        elements.chart(study.of(labels_charts.confusions), "The commonest splits")
        splits = partial(
            elements.table,
            result.confusions,
            "The splits",
            file="confused labels",
            most=_MOST_SHOWN,
        )
        on_demand.figures("Every split", splits)
    if len(result.rater_confusions):
        on_demand.figures("Who confuses which", partial(_show_confusers, result))


def _show_confusers(result: Analysis) -> None:
    elements.note("The furthest above colleagues come first. Only a flag singles anyone out.")
    rows = result.rater_confusions
    elements.table(rows, "Each rater's confusions", file="confusions", most=_MOST_SHOWN)


def consensus(study: Study) -> None:
    """The Candidates page."""
    elements.lead(study.of(labels.certainty))
    elements.chart(study.of(labels_charts.certainty), "Labels by their certainty")
    rows = study.of(labels.least_certain)
    shows = "The consensus, the least certain first"
    show = partial(elements.table, rows, shows, file="consensus", most=_MOST_SHOWN)
    on_demand.figures(shows, show)
    if len(papers := study.of(finals.papers)):
        st.header("Final labels", anchor=False)
        st.text(f"{study.of(finals.lead)} {labels.RULE}")
        with st.container():
            logbook.warn_of_unchecked(study)
        elements.table(papers, "Each paper's final label", file="final labels", most=_MOST_SHOWN)
        st.header("One response", anchor=False)
        appeal.show(study)


def rater(study: Study, name: str) -> None:
    """The part of a rater's page that follows their verdict."""
    result, own = study.result, study.of(Analysis.rater, name)
    elements.known_metrics({key: own.figures[key] for key in labels.RATER_FIGURES})
    elements.note(profile.standing(own))
    elements.explain(result, labels.NEEDING_ORDER)
    if len(papers := study.about(name, labels.to_discuss)):
        st.header("Responses to discuss", anchor=False)
        elements.note(f"{own.to_discuss['why'].iloc[0]}.")
        elements.table(
            papers, "The responses most worth discussing", file=f"to discuss with {name}"
        )
    if len(rows := study.of(labels.confusions_of, name)):
        st.header("Labels given for others", anchor=False)
        elements.table(
            rows, "The rater's confusions", file=f"confusions of {name}", most=_MOST_SHOWN
        )
    marks = logbook.marks(name)
    if over_time := study.of(against_peers, name, marks) | study.of(against_key, name, marks):
        st.header("Over time", anchor=False)
        st.text(BESIDE_EVERYONE)
        trends.show(over_time)
    if own.scales:
        rows = study.about(name, profile.results_by, "partner")
        shows, file = "The rater beside each partner", f"{name} by partner"
        on_demand.figures("By partner", partial(elements.table, rows, shows, file=file))
