"""The state of the pool, and who needs attention."""

import pandas as pd
import streamlit as st

from raterlens_dashboard import sentences, tables
from raterlens_dashboard.charts import glance
from raterlens_dashboard.ui import elements, session

study = session.study()
result = study.result
has_agreement = pd.notna(result.summary["exact"])

elements.lead(study.of(sentences.overview))
elements.pool_metrics(
    result,
    ["ratings", "responses", "shared_responses", "raters"]
    + (["exact"] if has_agreement else ["mean_correlation"]),
)
elements.caution(sentences.unlinked(result))
if result.summary["clusters"] > 1:
    elements.caution(study.of(sentences.clusters))

if len(result.flags):
    attention, pool = st.columns([3, 2], gap="medium")
    with attention:
        st.header("Who needs attention", anchor=False)
        elements.flags(result.flags)
        elements.note(sentences.FLAG_CAUTION)
        elements.download(result.flags, "flags.csv", "Download the flags")
    pool.header("The pool", anchor=False)
else:
    if (result.raters["status"] == "fine").any():
        st.success("Nobody is flagged.", icon=":material/check_circle:")
    pool = st.container()

cards = pool.grid(2, min_column_width=320)
with cards.card("Two scores of the same work"):
    if has_agreement:
        st.html(study.of(glance.agreement_bar))
    else:
        elements.note(sentences.reason(result, "exact"))
with cards.card("Raters"):
    st.html(study.of(glance.roster))
    st.page_link(
        "app_pages/leaderboard.py", label="See the leaderboard", icon=":material/arrow_forward:"
    )

with st.expander("Agreement statistics for the record"):
    elements.table(study.of(tables.figures, tables.POOL_FIGURES), "The pool's agreement statistics")
if result.notes:
    with st.expander(f"{sentences.counted(len(result.notes), 'note')} on these ratings"):
        st.text("\n\n".join(result.notes))
