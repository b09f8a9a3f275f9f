"""Files to hand on: the quality report, feedback for raters and the workbook."""

from functools import partial

import streamlit as st

from raterlens_dashboard.reports.feedback import Feedback, file_names
from raterlens_dashboard.reports.quality import quality_report
from raterlens_dashboard.reports.subject import Subject, in_view
from raterlens_dashboard.reports.workbook import workbook
from raterlens_dashboard.sources import DemoSource
from raterlens_dashboard.ui import elements, session

study, view = session.study(), session.view()
result = study.result
assert view.selection and view.source
source = "Simulated ratings" if isinstance(view.source, DemoSource) else view.source.name
period, is_part = view.selection.period, bool(view.selection.tasks or view.selection.criteria)
subject = partial(study.of, in_view, source, period.since, period.until, is_part)

elements.lead("Download the ratings in view as a report, a workbook, or feedback for each rater.")
hide = st.toggle("Use pseudonyms in the report and the workbook", key="pseudonyms")
if hide:
    hidden: Subject = subject(True)
    elements.note(
        "Raters, responses and teams are renamed. Download the key now and keep it to yourself: "
        "new ratings or other filters give other pseudonyms."
    )
    elements.offer("Download the key", lambda: hidden.key_file[1], hidden.key_file[0])

cards = st.grid(3, min_column_width=280)
with cards.card("Quality report", caption="For a client or a board"):
    st.text("Whether the scores can be trusted, and what to do. It opens offline, and prints.")
    elements.offer("Download the report", lambda: quality_report(subject(hide)), "quality.html")
with cards.card("Workbook", caption="For an analyst"):
    st.text("Every table, formatted for Excel, with a sheet that explains the columns.")
    elements.offer("Download the workbook", lambda: workbook(subject(hide)), "quality.xlsx")
with cards.card("Feedback", caption="For each rater, under their own name"):
    if result.ratings.settings.read.positions:
        st.text("Feedback is for people, and these scores come from positions.")
        st.stop()
    st.text("Their figures beside the pool's, and papers to revisit. No colleague is named.")
    elements.offer(
        "Download everyone's", lambda: Feedback(subject(False)).archive(), "feedback.zip"
    )
    files = dict(zip(result.raters.index, file_names(result.raters.index), strict=True))
    name = st.selectbox("One rater's", list(files), index=None, placeholder="Choose a rater")
    if name is not None:
        elements.offer(
            "Download their page", lambda: Feedback(subject(False)).page(str(name)), files[name]
        )
