"""May this engine or language model score for us?"""

from functools import partial

import streamlit as st

from raterlens_dashboard.ui import elements, gates, on_demand, saving, session
from raterlens_dashboard.views import engines, engines_charts


def show_by(facet: str) -> None:
    st.text(engines.PARTS[facet])
    elements.table(
        study.of(engines.by, facet, name), f"The engine by {facet}", file=f"engine by {facet}"
    )
    if facet == "subgroup":
        elements.note("Only the SMD is held to a gate here. Small groups are not shown.")


def show_overall() -> None:
    elements.table(study.of(engines.overall), "Each engine against people", file="engines")


def show_parts() -> None:
    on_demand.tabs("engines_tab", {f"By {facet}": partial(show_by, facet) for facet in parts})


def ask_gates() -> None:
    gates.ask(result.settings.gates)
    saving.offer_settings_file()


study = session.study()
result = study.result

elements.lead(study.of(engines.lead))
if result.engines.empty:
    st.stop()

elements.caution(study.of(engines.shifts))

is_drawn = elements.chart_card(
    study.of(engines_charts.at_the_gates),
    "Against your gates",
    engines_charts.AT_THE_GATES,
    "Each engine's figures against the gates",
)
elements.note(" ".join([engines.CAUTION, *result.engines["remark"].unique()]))
on_demand.figures("Each engine's figures", show_overall, is_drawn)

charts = {
    ("Where on the scale", engines.BY_SCORE): study.of(engines_charts.along_the_scale),
    ("Over time", engines.OVER_TIME): study.of(engines_charts.over_time),
}
if drawn := {words: figure for words, figure in charts.items() if figure is not None}:
    cards = st.grid(len(drawn), min_column_width=380)
    for (title, caption), figure in drawn.items():
        with cards.card(title):
            elements.chart(figure, f"Engines against people: {title.lower()}")
            elements.note(caption)

st.header("In detail", anchor=False)
names = list(result.engines.index)
name = st.selectbox("Engine", names, width=320) if len(names) > 1 else names[0]
if len(names) > 1:
    st.text(result.engines["message"][name])
st.text(f"{result.engines['on_the_scale'][name]} {study.of(engines.watched, name)}".strip())
if parts := [facet for facet in engines.PARTS if len(study.of(engines.by, facet, name))]:
    on_demand.figures("This engine's figures, part by part", show_parts)

on_demand.expander("Change your gates", ask_gates, ":material/rule:")
