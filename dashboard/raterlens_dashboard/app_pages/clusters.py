"""Whether some raters judge something else."""

from functools import partial

import streamlit as st

from raterlens_dashboard.ui import elements, on_demand, session
from raterlens_dashboard.views import clusters, clusters_charts


def show_pairs() -> None:
    assert structure is not None
    st.text("Deeper blue is more alike.")
    corrected = st.toggle(
        "Remove chance error (dis-attenuate)",
        value=True,
        key="disattenuated",
        persist_state="session",
    )
    elements.terms("disattenuated")
    elements.chart(study.of(clusters_charts.heatmap, corrected), "Correlations in the tree's order")
    elements.note(
        f"An empty cell is a pair with fewer than {result.settings.min_overlap} shared responses, "
        "or whose correlation cannot be estimated. A dis-attenuated value passes 1 by chance, or "
        "where two raters share something that the rest of the pool does not."
    )
    elements.download_matrix(
        structure.disattenuated if corrected else structure.correlations,
        "dis-attenuated correlations" if corrected else "correlations",
        "Download the matrix",
    )


def show_evidence() -> None:
    assert structure is not None
    st.text(study.of(clusters.dimensionality))
    figures = {f"departure_{key}": value for key, value in structure.departures.items()}
    elements.known_metrics(figures | {"between": structure.between})
    elements.chart_card(
        study.of(clusters_charts.scree),
        "How many things are judged",
        "One high point means one standard. A later one well above the dashes suggests a second",
        "Eigenvalues against chance",
    )
    elements.terms("eigenvalue")


study = session.study()
result = study.result

with st.spinner("Looking for clusters"):
    verdict = study.of(clusters.lead)
elements.lead(verdict)
if (structure := result.structure) is None or not clusters.has_clusters(result):
    if len(pairs := study.of(clusters.pair_correlations)):
        st.header("How alike each pair scores", anchor=False)
        elements.table(
            pairs, "The correlation of each pair, least alike first", file="pair correlations"
        )
    else:
        elements.link("linking", "See who shares responses with whom")
    st.stop()

if result.summary["clusters"] > 1:
    st.text(clusters.NEXT_STEP)
elements.terms("cluster")
with st.card("Who judges alike", caption="The lower two branches join, the more alike"):
    elements.chart(study.of(clusters_charts.dendrogram), "The raters joined by likeness")
    elements.note("A tree always has branches. Only the marked clusters are real.")
    if result.summary["linked_groups"] > 1:
        elements.note("A branch between groups that share no responses means nothing.")

on_demand.expander("How alike each pair scores", show_pairs)
rows = study.of(clusters.cluster_members)
on_demand.figures(
    "Each rater's cluster, and their reliability within it",
    partial(elements.table, rows, "Each rater's cluster", result, file="clusters"),
)
on_demand.expander("The evidence", show_evidence)
