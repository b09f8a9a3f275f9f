"""One rater: the verdict, what to do first, and the scores behind it."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from raterlens import Analysis
from raterlens_dashboard.ui import elements, label_pages, links, logbook, on_demand, session, trends
from raterlens_dashboard.views import (
    attention,
    leaderboard,
    profile,
    profile_charts,
    standards,
    supervision,
    validity,
)
from raterlens_dashboard.views.common import sentences
from raterlens_dashboard.views.trend_charts import BESIDE_EVERYONE, against_key, against_peers

HEADLINE = ("rank", "typical_error", "level", "exact", "reliability", "checked")


def show_over_time(charts: dict[str, Any]) -> None:
    st.text(BESIDE_EVERYONE)
    trends.show(charts)


def show_standards(name: str) -> None:
    st.text("A standard is surely met or missed only once chance is ruled out.")
    verdicts = study.of(standards.of_rater, name)
    elements.table(verdicts, "The rater's verdict on each standard", file=f"standards of {name}")


def show_validity(name: str) -> None:
    st.text("These are their scores on papers whose right score was agreed in advance.")
    elements.known_metrics({key: rater.figures[key] for key in validity.HEADLINE})
    if over_time := study.of(against_key, name, marks):
        show_over_time(over_time)


def show_partners(name: str) -> None:
    st.text("These are their scores beside those that other raters gave to the same work.")
    elements.note(profile.few_shared(rater))
    scales = rater.scales
    scale = st.selectbox("Scale", scales, key="own", width=320) if len(scales) > 1 else scales[0]
    cards = st.grid(2, min_column_width=380)
    with cards.card("Use of the scale", caption="Beside partners, on the same responses"):
        figure = study.about(name, profile_charts.scale_use, scale)
        elements.chart(figure, "The share of each score")
    with cards.card("Score against the partner's", caption="Outlined cells agree; above is higher"):
        elements.chart(study.about(name, profile_charts.matrix, scale), "Ratings by the two scores")
    for facet in ("criterion", "task"):
        if (figure := study.about(name, profile_charts.gaps, facet)) is not None:
            with cards.card(f"By {facet}", caption="Below the line, they give less than partners"):
                elements.chart(figure, f"Points above or below partners, by {facet}")
    on_demand.figures("The figures beside partners", partial(show_figures, name))


def show_figures(name: str) -> None:
    for facet in ("criterion", "task", "partner"):
        if len(rows := study.about(name, profile.results_by, facet)) > 1 or facet == "partner":
            st.subheader(f"By {facet}", anchor=False)
            shows = f"The rater beside partners, by {facet}"
            elements.table(rows, shows, file=f"{name} by {facet}")


study = session.study()
result = study.result

asked = st.query_params.get("name")
name = asked if asked in result.raters.index and not links.is_for_other_ratings() else None
if picked := st.session_state.pop("picked_rater", None):
    links.go_to(picked)
# The address decides, so that a choice still held by the box cannot undo the Back button.
if st.session_state.get("shown_rater") != name:
    st.session_state["shown_rater"] = name
top = st.container(horizontal=True, vertical_alignment="center")
top.selectbox(
    "Rater",
    list(result.raters.index),
    index=None,
    key="shown_rater",
    required=True,
    on_change=lambda: st.session_state.update(picked_rater=st.session_state["shown_rater"]),
    placeholder="Choose a rater",
    label_visibility="collapsed",
    width=260 if result.raters.index.str.len().max() < 25 else 520,
)
if name is None:
    if asked is None:
        elements.lead("Choose a rater, or click a name in any table.")
    elif links.is_for_other_ratings():
        elements.lead(f"This link is to {asked} in other ratings. Open them on the Data page.")
    else:
        elements.lead(f"There is no rater named {asked} in these ratings, as they are filtered.")
    board = study.of(leaderboard.standings)[["status", "concerns", "responses", "checked"]]
    elements.table(board.sort_values("status"), "Every rater, the flagged first", file="statuses")
    st.stop()

rater = study.of(Analysis.rater, name)
with top:
    elements.status(rater.figures["status"])
elements.lead(profile.verdict(rater))
elements.caution(study.of(standards.missed_by, name), study.of(supervision.cautions, name))
if len(rater.flags):
    elements.flags(logbook.flags(study).loc[rater.flags.index], on_page_of=name)
    elements.note(attention.FLAG_CAUTION)
elif name not in study.of(standards.missing):
    say = st.success if rater.figures["status"] == "fine" else st.info
    say(elements.literal(study.of(profile.next_step, name)))
logbook.show(study, name)

if not result.ratings.is_ordered:
    label_pages.rater(study, name)
    st.stop()

figures = {key: rater.figures[key] for key in HEADLINE}
elements.known_metrics(figures)
blanks = sentences.blanks(result, [key for key, value in figures.items() if pd.isna(value)])
small_print = [study.about(name, profile.standing), study.of(profile.company, name), *blanks]
elements.note(" ".join(filter(None, small_print)))

if len(papers := study.about(name, profile.to_discuss)):
    st.header("Responses to discuss", anchor=False)
    elements.note(f"{rater.to_discuss['why'].iloc[0]}.")
    elements.table(papers, "The responses most worth discussing", file=f"to discuss with {name}")
marks = logbook.marks(name)
parts = {}
if over_time := study.of(against_peers, name, marks):
    parts["Over time"] = partial(show_over_time, over_time)
if rater.scales:
    parts["Beside partners"] = partial(show_partners, name)
if rater.figures["validity_reads"] > 0:
    parts["On validity papers"] = partial(show_validity, name)
if len(study.of(standards.of_rater, name)):
    parts["Standards"] = partial(show_standards, name)
if parts:
    st.header("The evidence", anchor=False)
    on_demand.tabs("rater_tab", parts)
