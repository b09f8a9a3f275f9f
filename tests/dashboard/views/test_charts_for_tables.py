"""The charts that stand in for wide tables show those tables' figures."""

import pytest

import raterlens
from dashboard.cases import THIN, crossed, timed_and_keyed
from raterlens.simulate import DEMOS, Design, simulate, two_years
from raterlens_dashboard.views import (
    daily_charts,
    engines_charts,
    profile_charts,
    standards_charts,
    validity_charts,
    years_charts,
)


def analysed(frame, **settings):
    return raterlens.analyze(raterlens.read(frame), settings=raterlens.Settings(**settings))


def heights(trace):
    return dict(zip(trace.hovertext, trace.y, strict=True))


def test_each_rater_s_bar_is_their_scores_against_the_key():
    frame = timed_and_keyed(crossed())
    keyed = frame.dropna(subset="true_score")
    gap = (keyed["score"] - keyed["true_score"]).set_axis(keyed["rater"])
    figure = validity_charts.by_rater(analysed(frame))
    expected = {"Same as key": gap == 0, "Below": gap < 0, "Above": gap > 0}
    assert [trace.name for trace in figure.data] == list(expected)
    for trace, is_so in zip(figure.data, expected.values(), strict=True):
        assert heights(trace) == pytest.approx(is_so.groupby("rater").mean().to_dict())


def test_a_key_is_labelled_with_its_whole_task_and_criterion():
    frame = DEMOS["operational"].ratings()
    keys = frame.dropna(subset="true_score")[["response", "task", "criterion"]].astype(str)
    labels = validity_charts.by_key(analysed(frame)).layout.xaxis.ticktext
    assert len(set(labels)) == 20
    assert set(labels) <= set(keys.agg(" ".join, axis="columns"))


@pytest.mark.parametrize(("raters", "kind"), [(8, "bar"), (70, "scatter")])
def test_agreement_fills_each_bar_and_a_crowd_becomes_bands(raters, kind):
    result = analysed(simulate(Design(responses=1500, raters=raters)).ratings)
    parts = daily_charts.agreement(result, "rater").data
    assert {part.type for part in parts} == {kind}
    assert heights(parts[0]) == pytest.approx(result.raters["exact"].to_dict())
    assert sum(part.y for part in parts) == pytest.approx(1)


def test_continuous_scores_get_no_bars():
    assert daily_charts.agreement(analysed(THIN["continuous scores"]()), "rater") is None


def test_each_cell_has_its_own_rater_s_verdict():
    result = analysed(crossed(("7", "007", "C", "D")), standards=raterlens.Standards(("ets",), 0.3))
    figure = standards_charts.verdicts(result)
    rows = result.standards.set_index(["rater", "standard"])["verdict"]
    keys = result.standards["standard"].unique()
    shades = {"misses": 0, "too few to tell": 0.5, "meets": 1}
    assert rows.nunique() > 1
    assert figure.data[0].z.tolist() == [
        [shades[rows[name, key]] for key in keys] for name in figure.layout.yaxis.ticktext
    ]


def test_an_engine_s_dot_is_outside_the_band_of_each_gate_that_it_misses():
    result = analysed(DEMOS["engines"].ratings())
    figure, keys = engines_charts.at_the_gates(result), ("qwk", "correlation", "qwk_loss", "smd")
    for trace in figure.data:
        placed = zip(keys, trace.x, figure.layout.shapes, strict=True)
        outside = {key for key, x, band in placed if not band.x0 <= x <= band.x1}
        assert outside == set(result.engines["missed"][trace.name].split()) & set(keys)


def test_a_harsh_rater_is_below_partners_on_each_criterion():
    rater = analysed(crossed()).rater("A")
    (bars,) = profile_charts.gaps(rater, "criterion").data
    assert heights(bars) == pytest.approx({"Ideas": -1.2, "Style": -1.2}, abs=0.25)
    assert profile_charts.gaps(rater, "task") is None


def test_returning_raters_stand_at_their_own_shifts():
    found = raterlens.compare(*map(raterlens.read, two_years()))
    assert heights(years_charts.returning(found).data[-1]) == found.raters["own_shift"].to_dict()
