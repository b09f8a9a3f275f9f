"""Passes in the audit are candidates', in the terms of the programme's rule."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import raterlens
from raterlens import FinalRule, InputError, Settings
from raterlens.audit.years.passing import pass_rates

ITEMS = pd.MultiIndex.from_product([["Essay", "Letter"], ["Ideas", "Style"]])
WEIGHTS = {"Essay": 3, "Ideas": 2}
# Each rule, a mark, and the final score from a row of the four items' scores.
RULES = {
    "mean": (FinalRule(), 3.5, lambda s: s.mean(axis=1)),
    "total": (FinalRule(scored_as="total"), 14, lambda s: s.sum(axis=1)),
    "sum": (FinalRule(combine="sum"), 7, lambda s: 2 * s.mean(axis=1)),
    "weighted mean": (FinalRule(weights=WEIGHTS), 3.6, lambda s: s @ [6, 3, 2, 1] / 12),
    "weighted total": (
        FinalRule(scored_as="total", weights=WEIGHTS),
        42,
        lambda s: s @ [6, 3, 2, 1],
    ),
    "no weight": (FinalRule(weights={"Letter": 0, "Style": 0}), 3.5, lambda s: s[:, 0]),
    "rounded": (
        FinalRule(scored_as="total", rounding="up"),
        14,
        lambda s: np.ceil(s[:, :2].sum(axis=1)) + np.ceil(s[:, 2:].sum(axis=1)),
    ),
}


def scores(seed, n=200):
    """Two reads of each candidate's four items, from 1 to 6."""
    rng = np.random.default_rng(seed)
    return np.rint(rng.normal(3.5, 1.1, (n, 1)) + rng.normal(0, 0.5, (2, n, 4))).clip(1, 6)


def rows(prefix, reads, raters="AB"):
    tables = {
        rater: pd.DataFrame(own, [f"{prefix}{i}" for i in range(len(own))], ITEMS).stack([0, 1])
        for rater, own in zip(raters, reads, strict=True)
    }
    table = pd.concat(tables, names=["rater", "response", "task", "criterion"])
    return table.dropna().reset_index(name="score")


def read(*tables, rule=None, mark=None, **choices):
    settings = Settings(pass_mark=mark, finals=rule or FinalRule())
    return raterlens.read(pd.concat(tables), settings=settings, **{"scale": range(1, 7)} | choices)


def engine_row(*tables, **choices):
    return raterlens.analyze(read(*tables, engines=["M"], **choices)).engines.loc["M"]


def keyed(prefix, key, given):
    return rows(prefix, np.full((2, 20, 4), given)).assign(true_score=key)


THEN, NEW = scores(1), scores(2)
AGAIN = (THEN[:, :60] - (np.random.default_rng(3).random((2, 60, 4)) < [0.7, 0.4, 0.2, 0])).clip(1)
EARLIER, LATER = rows("a", THEN), pd.concat([rows("b", NEW), rows("a", AGAIN, "CD")])
ENGINE = (scores(1)[0] - [1, 1, 0, 1]).clip(1)
PASSES = ["pass_rate", "pass_rate_with_engine", "results_changed"]


def passes_by_hand(now, with_engine, mark):
    now, with_engine = now >= mark, np.array(with_engine) >= mark
    return pytest.approx([now.mean(), with_engine.mean(), (now != with_engine).mean()])


@pytest.mark.parametrize("case", RULES)
def test_an_engine_s_passes_are_in_the_rule_s_terms(case):
    rule, mark, final = RULES[case]
    ours = engine_row(rows("a", [*THEN, ENGINE], "ABM"), rule=rule, mark=mark)
    with_engine = [final((person + ENGINE) / 2) for person in THEN]
    assert ours[PASSES].tolist() == passes_by_hand(final(THEN.mean(axis=0)), with_engine, mark)
    assert ours["results_changed"] > 0.05


def test_a_paper_that_was_read_once_stays_in_the_total():
    first, second = THEN.copy()
    second[:, 2:] = np.nan
    table = rows("a", [first, second, ENGINE], "ABM")
    ours = engine_row(table, rule=RULES["total"][0], mark=14)
    letter = first[:, 2:].sum(axis=1)
    now, *with_engine = (
        letter + (one + other)[:, :2].sum(axis=1) / 2
        for one, other in ((first, second), (first, ENGINE), (second, ENGINE))
    )
    assert ours[PASSES].tolist() == passes_by_hand(now, with_engine, 14)


def test_a_total_is_not_given_as_a_grade():
    table = rows("a", [*THEN, ENGINE], "ABM")
    table["score"] = table["score"].map(dict(enumerate("FEDCBA", 1)))
    ours = engine_row(table, rule=RULES["total"][0], scale=list("FEDCBA"))
    median = np.sort(THEN.mean(axis=0).sum(axis=1))[99]
    assert f"the median score of {median:g} would" in ours["message"]


def test_an_engine_that_read_only_validity_papers_changes_no_result():
    ours = engine_row(rows("a", [*THEN, ENGINE], "ABM").assign(true_score=3))
    assert ours[PASSES].isna().all()
    assert "Passes" not in ours["message"]
    assert "Passes need 20 candidates" in ours["remark"]


@pytest.mark.parametrize("case", RULES)
def test_the_years_passes_and_shift_are_in_the_rule_s_terms(case):
    rule, mark, final = RULES[case]
    found = raterlens.compare(read(EARLIER), read(LATER, rule=rule))
    then, now, again = (final(reads.mean(axis=0)) for reads in (THEN, NEW, AGAIN))
    rates = found.pass_rates(mark).iloc[0]
    assert rates["pass_then"] == pytest.approx((then >= mark).mean())
    assert rates["pass_now"] == pytest.approx((now >= mark).mean())
    assert found.pass_rates().index.tolist() == pytest.approx(final(np.mgrid[2:7, :4][0]))
    if rule.rounding == "none":
        assert found.final_shift == pytest.approx((again - then[:60]).mean())


def test_the_effect_on_passes_has_the_paired_interval_of_the_totals():
    rule, mark, final = RULES["weighted total"]
    rates = raterlens.compare(read(EARLIER), read(LATER, rule=rule)).pass_rates(mark)
    then, now, again = (final(reads.mean(axis=0)) for reads in (THEN, NEW, AGAIN))
    ends = stats.ttest_rel(again, then[:60]).confidence_interval()
    shifts = np.array([np.mean(ends), *ends])
    pd.testing.assert_frame_equal(rates, pass_rates(then, now, np.array([float(mark)]), shifts))


def test_papers_that_were_scored_again_one_by_one_give_the_whole_total_s_shift():
    again = AGAIN.copy()
    again[:, :45, :2] = again[:, 45:, 2:] = np.nan
    later = read(rows("b", NEW), rows("a", again, "CD"), rule=RULES["weighted total"][0])
    found = raterlens.compare(read(EARLIER), later, common=True)
    gaps = np.nanmean((again - THEN[:, :60]).mean(axis=0), axis=0)
    assert found.final_shift == pytest.approx(gaps @ [6, 3, 2, 1])
    assert found.pass_rates().index.tolist() == [24, 36, 48, 60, 72]


def test_a_mean_is_refused_as_the_mark_for_a_total():
    found = raterlens.compare(read(EARLIER), read(LATER, rule=RULES["total"][0]))
    with pytest.raises(InputError, match="final score, from 4 to 24"):
        found.pass_rates(3.5)


def test_a_candidate_who_lacks_a_paper_does_not_fail_on_half_a_total():
    new = NEW.copy()
    new[:, :50, 2:] = np.nan
    found = raterlens.compare(read(EARLIER), read(rows("b", new), rule=RULES["total"][0]))
    passes = NEW.mean(axis=0)[50:].sum(axis=1) >= 14
    assert found.pass_rates(14)["pass_now"].item() == pytest.approx(passes.mean())


def test_validity_papers_are_no_part_of_either_cohort():
    found = raterlens.compare(read(EARLIER, keyed("k", 1, 1)), read(LATER, keyed("v", 6, 6)))
    shift = (AGAIN - THEN[:, :60]).mean()
    assert found.cohort == pytest.approx(NEW.mean() - THEN.mean() - shift)
    assert found.pass_rates(3.5).iloc[0][["pass_then", "pass_now"]].tolist() == pytest.approx(
        [(reads.mean(axis=(0, 2)) >= 3.5).mean() for reads in (THEN, NEW)]
    )
    assert sum("20 validity responses" in note for note in found.notes) == 2


def test_validity_papers_of_both_years_still_show_the_shift():
    later = read(rows("b", NEW), keyed("v", 5, 4), rule=RULES["total"][0])
    found = raterlens.compare(read(EARLIER, keyed("v", 5, 5)), later, common=True)
    assert (found.common, found.shift, found.final_shift) == pytest.approx((20, -1, -4))
    assert found.cohort == pytest.approx(NEW.mean() - THEN.mean() + 1)


@pytest.mark.parametrize("year", ["then", "now"])
def test_a_year_of_validity_papers_alone_has_no_cohort(year):
    both = [read(keyed("v", 5, 5)), read(EARLIER, keyed("v", 5, 4))]
    found = raterlens.compare(*both[:: 1 if year == "then" else -1], common=True)
    assert np.isnan([found.cohort, found.pass_rates(3.5)[f"pass_{year}"].item()]).all()


def chosen(one, other, combine, tolerance_on):
    """The higher or lower of two reads: of each criterion, or of each paper by its total."""
    gap = one - other
    if tolerance_on == "total":
        gap = gap.reshape(-1, 2, 2).sum(axis=2).repeat(2, axis=1)
    return np.where((gap > 0) == (combine == "higher"), one, other).mean(axis=1)


@pytest.mark.parametrize("tolerance_on", ["total", "criterion"])
@pytest.mark.parametrize("combine", ["higher", "lower"])
def test_passes_take_the_read_that_the_rule_takes(combine, tolerance_on):
    rule, how = FinalRule(combine=combine, tolerance_on=tolerance_on), (combine, tolerance_on)
    ours = engine_row(rows("a", [*THEN, ENGINE], "ABM"), rule=rule, mark=3.5)
    with_engine = [chosen(person, ENGINE, *how) for person in THEN]
    assert ours[PASSES].tolist() == passes_by_hand(chosen(*THEN, *how), with_engine, 3.5)
    rates = raterlens.compare(read(EARLIER), read(LATER, rule=rule)).pass_rates(3.5).iloc[0]
    assert rates[["pass_then", "pass_now"]].tolist() == pytest.approx(
        [(chosen(*reads, *how) >= 3.5).mean() for reads in (THEN, NEW)]
    )


def test_where_the_first_read_stands_a_second_by_an_engine_changes_no_result():
    table = rows("a", [*THEN, ENGINE], "ABM")
    table["read_type"] = np.where(table["rater"] == "B", "first", "second")
    ours = engine_row(table, rule=FinalRule(combine="first"), mark=3.5)
    first = THEN[1].mean(axis=1)
    assert ours[PASSES].tolist() == passes_by_hand(first, [first], 3.5)


def test_a_year_s_passes_follow_its_adjudications():
    ruled = rows("b", np.full((1, 80, 4), 6), "L").assign(read_type="adjudication")
    later = read(rows("b", NEW).assign(read_type=""), ruled)
    passes = (np.arange(200) < 80) | (NEW.mean(axis=(0, 2)) >= 3.5)
    rates = raterlens.compare(read(EARLIER), later).pass_rates(3.5)
    assert rates["pass_now"].item() == pytest.approx(passes.mean())
