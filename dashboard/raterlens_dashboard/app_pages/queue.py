"""The papers that must be read again, and those most worth a spare read."""

import streamlit as st

from raterlens import listed
from raterlens_dashboard.ui import elements, final_rule, logbook, policy, session
from raterlens_dashboard.views import candidates, finals, labels, review_queue

MOST_SHOWN = 1000

study, selection = session.study(), session.view().selection
result, teams = study.result, selection.teams if selection else ()

lead = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    names = list(result.ratings.unselected.rater.labels)
    chosen = st.multiselect("Read by", names, placeholder="Any rater", key="queued_by", width=300)
    query = elements.search("find_queued", "Find a response or reason")
raters = tuple(sorted(chosen))
with lead:
    elements.lead(study.of(review_queue.lead, raters, teams))
    logbook.warn_of_unchecked(study)

queue = study.of(review_queue.queued, raters, teams)
found = review_queue.matching(queue, query)
if query and found.empty:
    st.info("Nothing in the queue contains that text.", icon=":material/search_off:")
whose = f" of {listed([*teams, *raters])}" if teams or raters else ""


def show(required: bool, title: str) -> None:
    rows = found[found["must_read"] == required].drop(columns="must_read")
    # The order already shows the place, and on a tablet the reason needs its room.
    rows = rows[[*rows.columns.drop("place"), "place"]]
    shows = f"{title}, the most urgent first"
    elements.table(rows, shows, file=f"{title}{whose}", query=query, most=MOST_SHOWN)


if queue["must_read"].any():
    st.header("Required by the rule", anchor=False)
    if result.ratings.is_ordered:
        is_total = result.settings.finals.tolerance_on == "total"
        on = " on the criteria's total" * (is_total and result.ratings.criterion.size > 1)
        tolerance = study.of(finals.tolerance_in_words)
        st.text(f"These have no final score. The tolerance{on} is {tolerance}.")
    else:
        st.text(labels.RULE)
    show(True, "Required reads")

st.header("Worth a read", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    final_rule.ask_spare_reads(result.settings.finals)
    if candidates.is_calibrated(result):
        policy.ask_pass_mark(result.ratings, result.settings)
st.text(review_queue.optional(queue))
show(False, "Optional reads")

elements.note(
    "A further read clears a paper, labelled or not, whatever period is in view. Validity papers "
    "are never queued."
)
elements.link("candidates", "See the final scores, or change the rule")
elements.terms("adjudication", "back_read", "validity_paper")
