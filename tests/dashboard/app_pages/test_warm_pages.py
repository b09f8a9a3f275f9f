"""A second visit to a page does no statistics and builds no chart, and pages stay light."""

import threading
from collections import Counter
from contextlib import contextmanager

import numpy as np

import raterlens
from dashboard.cases import PAGES
from dashboard.driving import visit, words
from raterlens.simulate import DEMOS, Design, Fault, simulate
from raterlens_dashboard.views.leaderboard_charts import ranking
from raterlens_dashboard.views.machines_charts import by_pair
from raterlens_dashboard.views.reliability_charts import estimates

COMPUTING = (
    *(f"raterlens.{part}" for part in ("agreement", "rasch", "reliability", "operations")),
    *("raterlens.numerics.groups", "raterlens.verdicts.pace", "raterlens.reading.table"),
)
DRAWING = ("_charts", ".canvas", ".side_by_side")
LOOKUPS = {"converged", "in_words", "scales", "<listcomp>"}
"""These only fetch or word what is already known."""


@contextmanager
def computations():
    """Counts calls in the threads that start meanwhile, as each run of a page does."""
    calls = Counter()

    def count(frame, event, _):
        module = frame.f_globals.get("__name__", "")
        if event == "call" and (module.startswith(COMPUTING) or module.endswith(DRAWING)):
            calls[frame.f_code.co_name] += 1

    threading.setprofile(count)
    try:
        yield calls
    finally:
        threading.setprofile(None)


def visit_every_page(app):
    for page in PAGES:
        app.query_params["name"] = "R07"
        visit(app, page)


def test_a_warm_page_recomputes_nothing(start):
    frame = DEMOS["operational"].ratings()[:6000].astype({"score": object})
    frame.loc[::200, "score"] = "Off topic"
    app = visit(start(frame), "candidates")
    with computations() as cold:
        app.number_input(key="pass_mark").set_value(3.5).run()
    visit_every_page(app)
    with computations() as warm:
        visit_every_page(app)
    assert cold["at_pass_mark"]
    assert warm.keys() <= LOOKUPS


def test_the_table_of_pairs_is_cut_short_but_a_search_reaches_every_pair(start):
    frame = simulate(Design(responses=12, raters=50, reads=None), seed=1).ratings
    app = visit(start(frame), "machines")
    assert len(app.dataframe[1].value) == 1000
    assert "first 1,000 of 1,225" in words(app)
    app.text_input(key="find_machine").set_value("R50").run()
    assert len(app.dataframe[1].value) == 49


def test_the_chart_of_pairs_leaves_out_only_dots_that_another_would_hide():
    frame = simulate(Design(responses=12, raters=100, reads=None), seed=1).ratings
    result = raterlens.analyze(raterlens.read(frame))
    traces = [dots for dots in by_pair(result).data if dots.mode != "lines"]
    drawn = np.vstack([np.column_stack([dots.x, dots.y]) for dots in traces])
    every = result.pairs[["exact_expected", "exact"]].to_numpy()
    assert len(drawn) < len(every) / 10
    apart = np.abs(every[:, None] - drawn) / np.ptp(every, axis=0)
    assert apart.max(2).min(1).max() < 0.03


def test_a_crowd_is_one_line_with_every_name_and_a_mark_for_the_flagged():
    design = Design(responses=8000, raters=80, faults=(Fault("severe", 3, size=1.2),))
    result = raterlens.analyze(raterlens.read(simulate(design, seed=1).ratings))
    band, line, marks = ranking(result).data
    errors = result.raters["typical_error"]
    assert dict(zip(line.hovertext, line.y, strict=True)) == errors.to_dict()
    assert (line.mode, list(marks.hovertext)) == ("lines", ["R03"])
    assert all(band.y[:80] < line.y)
    assert all(band.y[:79:-1] > line.y)


def test_an_estimate_that_most_of_a_crowd_have_is_a_line_and_a_rare_one_is_dots():
    result = raterlens.analyze(raterlens.read(simulate(Design(12_000, 80), seed=1).ratings))
    drawn = {trace.name: trace for trace in estimates(result).data}
    assert 0 < result.raters["mic"].count() < 40
    assert (drawn["MIC"].mode, drawn["r_it"].mode) == ("markers", "lines")
    assert dict(zip(drawn["r_it"].hovertext, drawn["r_it"].y, strict=True)) == dict(
        result.raters["rit"]
    )


def test_pairs_who_barely_meet_are_listed_but_not_drawn(start):
    app = visit(start(simulate(Design(responses=300, raters=40), seed=1).ratings), "machines")
    assert len(app.get("plotly_chart")) == 1
    assert "No two raters share enough" in words(app)
    assert app.dataframe[1].value["responses"].sum() == 300
