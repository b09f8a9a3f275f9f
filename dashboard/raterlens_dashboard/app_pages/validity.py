"""Scores against the key, kept apart from agreement between raters."""

import pandas as pd
import streamlit as st

from raterlens_dashboard import daily, validity
from raterlens_dashboard.charts.trends import against_key
from raterlens_dashboard.ui import elements, session, trends

study = session.study()
result = study.result

elements.lead(study.of(validity.lead))
if result.validity is None:
    st.info(elements.literal(validity.HOW_TO_ADD), icon=":material/info:")
    st.stop()

elements.terms("validity_paper")
elements.caution(result.validity.pool_drift)
elements.caution(study.of(validity.disputed))
elements.known_metrics({key: result.summary[key] for key in validity.HEADLINE})
if pd.isna(result.summary["validity_exact"]):
    elements.note("On so fine a scale, scores match the key only by luck, so go by the distance.")
trends.show(study.of(against_key), study.of(daily.why_no_trend))

elements.header_with_download("Each rater", result.validity.raters, "validity_raters.csv")
elements.table(study.of(validity.raters), "Each rater against the key")
elements.note("The furthest from the key come first. A few reads say little about a rater.")

elements.header_with_download("Each key", result.validity.papers, "validity_papers.csv")
elements.table(study.of(validity.papers), "Each key, the disputed first")
