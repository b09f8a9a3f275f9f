"""Files to hand on: the quality report, feedback for raters and the workbook."""

from dataclasses import replace
from functools import partial

import streamlit as st

from raterlens_dashboard.periods import Period
from raterlens_dashboard.reports.feedback import Feedback, file_names
from raterlens_dashboard.reports.quality import quality_report
from raterlens_dashboard.reports.subject import Subject, in_view, shown_name
from raterlens_dashboard.reports.workbook import workbook
from raterlens_dashboard.ui import downloads, elements, session

study, view = session.study(), session.view()
result = study.result
assert view.selection and view.source
source = shown_name(view.source)
period, is_part = view.selection.period, bool(view.selection.tasks or view.selection.criteria)
subject = partial(study.of, in_view, source, period.since, period.until, is_part)

elements.lead("Download the ratings in view as a report, a workbook, or feedback for each rater.")
hidden: Subject | None = None
if st.toggle("Use pseudonyms in the report and the workbook", key="pseudonyms"):
    # Held still, since one new rating between two downloads would part a report from its key.
    # "Last hour" moves with the ratings, so the period counts as it was chosen.
    when = [st.session_state.get(control) for control in ("period", "since", "until")]
    choices = (replace(view.selection, period=Period()), when)
    held = st.session_state.get("held_subject")
    if held is None or held[0] != choices:
        held = st.session_state["held_subject"] = (choices, subject(True))
    hidden = held[1]
    key_name, key = held[1].key_file
    elements.note(
        "Raters, responses and teams are renamed. Download the key too, and keep it to yourself. "
        "Ratings that arrive from now on are left out until you switch this off and on again."
    )
    downloads.offer("Download the key", lambda: key, key_name)
else:
    st.session_state.pop("held_subject", None)
stem = "quality-pseudonyms" if hidden else "quality"

cards = st.grid(3, min_column_width=280)
with cards.card("Quality report", caption="For a client or a board"):
    st.text("Whether the scores can be trusted, and what to do. It opens offline, and prints.")
    downloads.offer(
        "Download the report", lambda: quality_report(hidden or subject(False)), f"{stem}.html"
    )
with cards.card("Workbook", caption="For an analyst"):
    st.text("Every table, formatted for Excel, with a sheet that explains the columns.")
    downloads.offer(
        "Download the workbook", lambda: workbook(hidden or subject(False)), f"{stem}.xlsx"
    )
with cards.card("Feedback", caption="For each rater, under their own name"):
    if result.ratings.settings.read.positions:
        st.text("Feedback is for people, and these scores come from positions.")
        st.stop()
    st.text("Their figures beside the pool's, and papers to revisit. No colleague is named.")
    downloads.offer(
        "Download everyone's", lambda: Feedback(subject(False)).archive(), "feedback.zip"
    )
    files = dict(zip(result.raters.index, file_names(result.raters.index), strict=True))
    name = st.selectbox("One rater's", list(files), index=None, placeholder="Choose a rater")
    if name is not None:
        downloads.offer(
            "Download their page", lambda: Feedback(subject(False)).page(str(name)), files[name]
        )
