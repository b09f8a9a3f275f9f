"""Whether any rater or engine scores one group of candidates unlike the rest."""

from functools import partial

import streamlit as st

from raterlens_dashboard.ui import elements, on_demand, session
from raterlens_dashboard.views import attention, fairness, fairness_charts

study = session.study()
result = study.result

elements.lead(study.of(fairness.lead))
elements.caution(study.of(fairness.shared))
if result.fairness.empty:
    st.stop()

trait, group = st.selectbox("Group", study.of(fairness.groups), format_func=": ".join, width=360)
with st.card("Each rater's bias in this group", caption=fairness_charts.CAPTION, height="content"):
    elements.chart(study.of(fairness_charts.by_rater, trait, group), "Bias by rater")
if len(flags := result.flags[result.flags["kind"] == "subgroup_bias"]):
    elements.flags(flags)
    elements.note(attention.FLAG_CAUTION)
elements.note(f"{fairness.METHOD} {study.of(fairness.reach)}")
rows = fairness.shown(study.of(fairness.of_group, trait, group))
show = partial(elements.table, rows, "Each rater in this group", file=f"fairness {trait} {group}")
on_demand.figures("Each rater's figures", show)

if len(result.fairness_to_keys):
    st.header("The whole pool against the keys", anchor=False)
    rows = fairness.shown(result.fairness_to_keys)
    elements.table(rows, "The pool against the keys, by group", file="fairness to keys")
