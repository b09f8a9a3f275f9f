"""Every rater, ranked by how close their scores are to the pool's."""

import streamlit as st

from raterlens import listed
from raterlens_dashboard.ui import closing, elements, label_pages, on_demand, session
from raterlens_dashboard.views import clusters, leaderboard, leaderboard_charts, linking, machines
from raterlens_dashboard.views.common import tables


def show_ranks() -> None:
    st.text("Raters whose ranges overlap may be equally good.")
    elements.chart(study.of(leaderboard_charts.rank_ranges), "The ranks that each rater could hold")


study = session.study()
result = study.result
if not result.ratings.is_ordered:
    label_pages.standings(study)
    st.stop()

elements.lead(study.of(leaderboard.lead))
elements.caution(
    study.of(machines.flattery), linking.unlinked(result), study.of(clusters.within_clusters)
)
if (ranking := study.of(leaderboard_charts.ranking)) is None:
    elements.chart_card(
        study.of(leaderboard_charts.levels),
        "Who scores low or high",
        "Below the line, they give less than colleagues for the same work",
        "Each rater's points above or below colleagues",
    )
else:
    elements.chart_card(
        ranking,
        "Distance from the pool",
        "Lower is better; grey shows the margin of error",
        "Each rater's typical error, best first",
    )
elements.terms("pool", "typical_error")

with st.container(horizontal=True, vertical_alignment="center"):
    query = elements.search("find_rater")
    columns = st.segmented_control(
        "Columns",
        list(leaderboard.COLUMN_SETS),
        default="Summary",
        required=True,
        key="columns",
        label_visibility="collapsed",
    )

teams = chosen.teams if (chosen := session.view().selection) else ()
board = tables.matching(study.of(leaderboard.board, columns, teams), query)
if board.empty:
    st.info("No rater's name contains that text.", icon=":material/search_off:")
else:
    file = f"leaderboard {columns} {' '.join(teams)}"
    elements.table(board, "The raters, best first", result, file=file, query=query)
    if teams:
        elements.note(f"Only {listed(teams)}. Ranks, charts and the closing table cover all teams.")
    elements.note("Click a name for that rater's page, or a heading to sort.")
if ranking is not None:
    on_demand.expander("How sure the ranks are", show_ranks)
closing.offer(study)
