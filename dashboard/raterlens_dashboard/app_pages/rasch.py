"""The many-facet Rasch model: score points first, logits one click deeper."""

from functools import partial

import streamlit as st

from raterlens import RaschReport
from raterlens_dashboard.reports import exports
from raterlens_dashboard.ui import downloads, elements, on_demand, saving, session
from raterlens_dashboard.views import leaderboard_charts, linking, rasch, rasch_charts
from raterlens_dashboard.views.common.glossary import term


def of_group(file: str) -> str:
    """The download's name, with the linked group if one is chosen."""
    return file if group is None else f"{file} in group {group}"


def show_severity() -> None:
    st.text("The lower a rater's dot, the less they give for the same work.")
    elements.chart(
        study.of(rasch_charts.fair_averages, group), "Fair and observed average by rater"
    )
    elements.note(
        "The observed average also reflects the work that a rater happened to draw. The fair "
        "average takes that out, so it is the one to compare."
    )
    on_demand.figures("Each rater's averages", show_averages)


def show_averages() -> None:
    rows = study.of(rasch.measurement, "rater", group)
    elements.table(
        rows[["fair_average", "observed_average", "count"]],
        "Averages",
        result,
        file=of_group("averages"),
    )


def show_report(report: RaschReport) -> None:
    st.text("These are the model's own figures, as a psychometrician would ask for them.")
    elements.terms("logit")
    facet = st.segmented_control(
        "Facet",
        list(report.facets),
        default="rater",
        required=True,
        format_func=lambda key: term(key).label,
        key="facet",
        label_visibility="collapsed",
    )
    rows, file = study.of(rasch.measurement, facet, group), f"measures by {facet}"
    elements.table(
        rows, "The measurement report", file=of_group(file) if facet == "rater" else file
    )
    if rows.isna().any(axis=None):
        elements.note(
            "A figure is blank where the scores are all at one end of the scale, or too few were "
            "shared to estimate it."
        )
    st.header("Separation", anchor=False)
    elements.table(
        study.of(rasch.separation),
        "How distinct the measures of each facet are",
        file="separation",
    )
    if study.of(rasch.separation).isna().any(axis=None):
        elements.note(
            "Separation needs two linked measures that differ. Only joint estimation gives a "
            "chi-square for responses."
        )


def show_map() -> None:
    st.text("On this one ruler, stronger work, harsher raters and harder tasks stand higher.")
    elements.terms("logit")
    elements.chart(study.of(rasch_charts.variable_map, group), "Every facet on one ruler of logits")


def show_curves(report: RaschReport) -> None:
    st.text("On a scale that works, every score is the likeliest for work of some quality.")
    elements.terms("logit")
    names = list(report.categories["scale"].unique())
    scale = st.selectbox("Scale", names, key="scale", width=320) if len(names) > 1 else names[0]
    elements.chart(study.of(rasch_charts.category_curves, scale), "The chance of each score")
    categories = report.categories[report.categories["scale"] == scale].drop(columns="scale")
    elements.table(categories, "The use and threshold of each score", file=f"categories {scale}")
    elements.note("The lowest score has no threshold, nor has a score that nobody gave.")


def offer_facets_files() -> None:
    texts = study.of(exports.for_facets, saving.selection_in_words(result.ratings))
    st.text(
        "Run the specification in Facets, and set its Table 7 beside this one. They are "
        'comparable with "Joint, as in Facets" chosen under Analysis settings.'
    )
    with st.container(horizontal=True):
        downloads.offer("Download Table 7", lambda: texts["table_7"], "table_7.txt")
        if specification := texts.get("specification", ""):
            downloads.offer(
                "Download the specification", lambda: specification, "specification.txt"
            )
    if not specification:
        elements.note(texts["table_7"].splitlines()[-1])


study = session.study()
result = study.result

headline = st.container()
group = None
if result.rasch is not None and len(groups := study.of(rasch.measured_groups)) > 1:
    elements.caution(linking.unlinked_groups(len(groups)))
    group = st.selectbox("Linked group", groups, key="group", width=200)
with headline:
    elements.lead(study.of(rasch.lead, group))
if (report := result.rasch) is None:
    if (figure := study.of(leaderboard_charts.levels)) is not None:
        st.header("Who scores low or high", anchor=False)
        elements.chart(figure, "Each rater's points above or below colleagues")
    st.stop()
elements.terms("rasch")
if not report.converged:
    elements.caution("The fit did not converge, so treat these measures as rough.")
elements.caution(rasch.thin_jmle(result))

on_demand.tabs(
    "rasch_tab",
    {
        "Severity": show_severity,
        "Measurement report": partial(show_report, report),
        "Variable map": show_map,
        "Category curves": partial(show_curves, report),
    },
)
on_demand.expander("Compare with Facets", offer_facets_files, ":material/compare:")
