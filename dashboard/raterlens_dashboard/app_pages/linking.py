"""How shared responses link the raters, and the reads that would mend the gaps."""

from functools import partial

import streamlit as st

from raterlens_dashboard.ui import elements, on_demand, session
from raterlens_dashboard.views import linking, linking_charts

study = session.study()
result = study.result

elements.lead(study.of(linking.lead))
if len(advice := result.advice):
    st.header("Reads to hand out", anchor=False)
    st.text(f"First: {advice['message'].iloc[0]}")
    elements.table(
        study.of(linking.extra_reads),
        "The extra reads, the most useful first",
        file="reads to hand out",
    )
    elements.note("Double-click a list of responses to see all of it.")

if (figure := study.of(linking_charts.overlap)) is not None:
    caption = "Stronger blue is more shared responses. Each outline is a linked group."
    with st.card("Who shares responses with whom", caption=caption, height="content"):
        elements.chart(figure, "The responses that each pair shares")

groups = study.of(linking.linked_groups)
show = partial(
    elements.table, groups, "The groups that shared responses link", file="linked groups"
)
on_demand.expander("Linked groups", show, expanded=figure is None or len(groups) > 1)
