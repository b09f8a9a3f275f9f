"""What the raters mean for those whose work they scored."""

import streamlit as st

from raterlens.analysis import Analysis
from raterlens_dashboard import candidates
from raterlens_dashboard.charts import candidates as charts
from raterlens_dashboard.ui import elements, policy, session

MOST_SHOWN = 5000

study = session.study()
result = study.result

elements.lead(study.of(candidates.effect))
if candidates.is_calibrated(result):
    elements.terms("raw", "calibrated")
    st.header("Whose result depends on their raters", anchor=False)
    policy.ask_pass_mark(result.ratings, result.settings)
    if (mark := result.settings.pass_mark) is not None:
        doubtful = study.of(Analysis.at_pass_mark, mark)
        st.text(candidates.at_the_mark(result, doubtful, mark))
        if len(doubtful):
            shown = candidates.results_in_words(doubtful.head(MOST_SHOWN))
            elements.table(shown, "The results in doubt, the most doubtful first")
            elements.download(doubtful, "pass_mark.csv", f"Download all {len(doubtful):,}")

    cards = st.grid(2, min_column_width=420)
    with cards.card("What another read buys"):
        st.text(study.of(candidates.worth))
        elements.table(result.worth_of_reads, "Reliability by the number of reads")
    with cards.card("How far scores move", caption="Up after harsh raters, down after kind ones"):
        elements.chart(study.of(charts.moves), "Calibrated less raw scores")

elements.header_with_download("Every response", result.responses, "responses.csv")
elements.table(result.responses.head(MOST_SHOWN), "Raw and calibrated scores")
if len(result.responses) > MOST_SHOWN:
    elements.note(f"The table shows the first {MOST_SHOWN:,} responses; the download has them all.")
