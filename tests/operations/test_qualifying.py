"""Sets are kept from live figures, told into attempts, and judged by the plain rule."""

import numpy as np
import pandas as pd
import pytest

import raterlens
from raterlens import RollingRule, SetRule, Settings
from raterlens.pseudonyms import pseudonymise
from raterlens.reading.apply.training import set_and_attempt
from raterlens.simulate import DEMOS, Design, simulate

RULE = SetRule(7, 10)


def taken(misses, papers=10, name="Qualification", first=0, day=None, by=1, **more):
    key = 1 + (first + np.arange(papers)) % 4
    rows = {"response": [f"Q{first + n}" for n in range(papers)], "true_score": key}
    rows["score"] = key + by * (np.arange(papers) < misses)
    if day:
        rows["time"] = pd.date_range(f"2026-03-{day:02} 09:00", periods=papers, freq="2min")
    return pd.DataFrame({"rater": "Ann", "read_type": name} | rows | more)


def attempts(*frames, rule=RULE, **options):
    ratings = raterlens.read(pd.concat(frames), scale=range(1, 7), **options)
    return raterlens.qualify(ratings, Settings(qualification=rule, calibration=rule)).attempts


def results(*frames, **options):
    return list(attempts(*frames, **options)[["attempt", "result"]].itertuples(False, None))


@pytest.mark.parametrize(
    ("misses", "papers", "result"),
    [
        *((3, 10, "pass"), (4, 10, "fail"), (0, 6, "incomplete"), (0, 7, "pass")),
        *((4, 5, "fail"), (6, 20, "pass"), (7, 20, "fail"), (3, 11, "pass"), (4, 11, "fail")),
    ],
)
def test_the_rule_is_applied_as_it_is_written(misses, papers, result):
    assert results(taken(misses, papers)) == [(1, result)]


def test_tolerance_and_limit():
    assert results(taken(9), rule=SetRule(7, 10, 1)) == [(1, "pass")]
    assert results(taken(1, by=2), rule=SetRule(7, 10, limit=1)) == [(1, "fail")]
    assert results(taken(0, 9), rule=SetRule(7, 10, limit=1)) == [(1, "incomplete")]


def test_the_weakest_criterion_decides():
    row = attempts(taken(0, criterion="Ideas"), taken(4, criterion="Style")).iloc[0]
    assert row[["result", "matched", "papers"]].tolist() == ["fail", 6, 10]


def test_nothing_is_judged_without_a_rule_or_a_key():
    assert results(taken(0), rule=None) == [(1, "no rule")]
    unkeyed, key = taken(0).drop(columns="true_score"), taken(0)[["response", "true_score"]]
    assert results(unkeyed) == [(1, "no key")]
    assert results(unkeyed, key=key) == [(1, "pass")]


@pytest.mark.parametrize(
    "frames",
    [
        (taken(5), taken(1)),
        (taken(5, day=1), taken(1, day=2)),
        (taken(5, day=1), taken(1, day=2, first=10)),
        (taken(5, day=1, name="Qual A"), taken(1, day=2, first=5, name="Qual A")),
        (taken(5, reading=1), taken(1, reading=2, first=10)),
        (taken(5, name="Qual A"), taken(1, name="qual a (retake)", first=10)),
    ],
    ids=["file order", "times", "new papers", "some new papers", "reading", "words"],
)
def test_a_second_attempt_is_told_from_the_first(frames):
    assert results(*frames) == [(1, "fail"), (2, "pass")]


def test_a_night_in_the_middle_of_a_set_starts_no_attempt():
    assert results(taken(1, 5, day=1), taken(1, 5, day=2, first=5)) == [(1, "pass")]


def test_a_stated_attempt_keeps_its_number():
    assert results(taken(0, reading=3)) == results(taken(0, name="Qual try 3")) == [(3, "pass")]


def test_a_prompt_correction_is_no_attempt():
    slip = taken(4, day=1)
    mended = taken(0, 1, day=1).assign(time=slip["time"][0] + pd.Timedelta(minutes=1))
    assert results(slip, mended) == [(1, "pass")]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Qualification set 2", ("Qualification set 2", 1)),
        ("Qualification set 2, attempt 3", ("Qualification set 2", 3)),
        ("Calibration (2nd attempt)", ("Calibration", 2)),
        ("qual_b_retake", ("qual_b", 2)),
        ("Qual B resit 2", ("Qual B", 3)),
        ("Practice: Poetry 2", ("Practice: Poetry 2", 1)),
    ],
)
def test_a_cell_names_its_set_and_attempt(cell, expected):
    assert set_and_attempt(cell) == expected


def test_one_pass_qualifies_but_the_latest_calibration_stands():
    kinds = ("Qualification", "Calibration")
    frames = [taken(n, name=f"{k} {day}", day=day) for k in kinds for day, n in ((1, 0), (2, 9))]
    settings = Settings(qualification=RULE, calibration=RULE)
    table = raterlens.qualify(raterlens.read(pd.concat(frames), settings=settings)).standings
    assert dict(table[["kind", "result"]].to_numpy()) == {
        "qualification": "pass",
        "calibration": "fail",
    }


@pytest.mark.parametrize("seed", range(2))
def test_sets_change_no_live_result_even_on_the_same_papers(seed):
    design = Design(200, 6, validity=8, read_types=True, pace=60, reread=0.1)
    live = simulate(design, seed).ratings
    sets = live.sample(150, random_state=seed).assign(
        read_type=np.resize(["Practice", "Final qualification", "Calibration 2"], 150),
        score=lambda own: 7 - own["score"],
        true_score=3,
        time=lambda own: own["time"] - pd.Timedelta(days=1),
    )
    newcomer = taken(9, day=1, reading=1)
    alone, mixed = (
        raterlens.analyze(raterlens.read(frame)).tables()
        for frame in (live, pd.concat([sets, newcomer, live]))
    )
    assert "Ann" in set(mixed["qualifying_raters"]["rater"])
    for name in alone.keys() - {"notes"}:
        pd.testing.assert_frame_equal(mixed[name], alone[name], obj=name)


def test_practice_beside_theory_is_no_read_type():
    live = simulate(Design(60, 4), 1).ratings
    kind = np.where(live["response"] < "E30", "Theory", "Practice")
    assert len(raterlens.read(live.assign(type=kind), accept=True)) == len(live)


def test_only_sets_so_far_is_said_plainly():
    with pytest.raises(raterlens.EmptyError, match="only practice, qualification"):
        raterlens.analyze(raterlens.read(taken(1)))


def test_pseudonyms_hide_sets_and_those_who_only_took_them():
    newcomer = taken(9, name="Qualification with Mr Okoro", day=1, team="Team 1")
    ratings = raterlens.read(pd.concat([DEMOS["supervised"].ratings(), newcomer]))
    hidden, settings = pseudonymise(ratings).ratings, Settings(qualification=RULE)
    text = hidden.training.to_csv()
    assert not [word for word in ("Okoro", "Ann", "Q1", "R01") if word in text]
    before, after = (raterlens.qualify(r, settings).standings for r in (ratings, hidden))
    columns = ["result", "attempts", "live_reads"]
    assert sorted(before[columns].to_numpy().tolist()) == sorted(after[columns].to_numpy().tolist())


def test_rules_are_kept_in_the_settings_file():
    chosen = Settings(qualification=RULE, practice=SetRule(4, 5, 0.5, 1), rolling=RollingRule())
    assert raterlens.load_settings(raterlens.dump_settings(chosen).encode()) == chosen


@pytest.mark.parametrize(
    "line",
    ["rolling.misses = 11", "practice.of = 2.5", "calibration.tolerance = nan", "rolling.of = 3"],
)
def test_a_senseless_rule_is_refused(line):
    with pytest.raises(raterlens.InputError, match=r"rule|\[rolling\]"):
        raterlens.load_settings(f"version = 2\n{line}".encode())


@pytest.mark.parametrize("header", ["Read Type", "Type", "Phase"])
def test_sets_are_found_under_the_usual_headers(header):
    live = simulate(Design(60, 4), 1).ratings.assign(read_type="Live")
    frame = pd.concat([taken(1, name="Qual1"), live]).rename(columns={"read_type": header})
    ratings = raterlens.read(frame)
    assert (len(ratings), len(ratings.training)) == (len(live), 10)


@pytest.mark.parametrize(("misses", "result"), [(0, "pass"), (4, "fail")])
def test_a_retake_that_opens_with_new_papers_adds_none_to_the_first_attempt(misses, result):
    retake = taken(0, day=2, name="Qual A")
    retake.loc[:3, "response"] = list("wxyz")
    retake.loc[4 : 3 + misses, "score"] += 1
    found = attempts(taken(4, day=1, name="Qual A"), retake)
    assert found[["result", "papers"]].to_numpy().tolist() == [["fail", 10], [result, 10]]


def test_a_late_correction_in_mid_set_splits_no_attempt():
    slip = taken(4, day=1).assign(time=pd.date_range("2026-03-01 09:00", periods=10, freq="5min"))
    mended = taken(0, 1).assign(time=pd.Timestamp("2026-03-01 09:22"))
    assert attempts(slip, mended)[["result", "matched"]].to_numpy().tolist() == [["pass", 7]]


def test_a_criterion_that_was_skipped_is_no_match_and_a_code_is_a_miss():
    others = [taken(0, rater=who, criterion=c) for who in ("Bo", "Cy") for c in ("Ideas", "Style")]
    ideas, style = taken(0, criterion="Ideas"), taken(0, criterion="Style")
    assert attempts(ideas, *others).iloc[0]["result"] == "incomplete"
    style["score"] = ["off topic"] * 4 + style["score"].tolist()[4:]
    assert attempts(ideas, style, *others).iloc[0][["result", "matched"]].tolist() == ["fail", 6]


def test_sets_go_under_pseudonyms_with_a_selection():
    live = simulate(Design(40, 4, tasks=("One", "Two")), 1).ratings
    ratings = raterlens.read(pd.concat([live, taken(4, name="Qual A", task="One")]))
    hidden = pseudonymise(ratings.select(tasks=["One"])).ratings
    found = raterlens.qualify(hidden, Settings(qualification=RULE)).attempts
    assert found[["set", "result"]].to_numpy().tolist() == [["Set X1", "fail"]]


@pytest.mark.parametrize("paper", [0, 3])
def test_one_paper_scored_again_mends_a_retake_under_way_but_no_finished_attempt(paper):
    def again(time):
        return taken(0, 1, first=paper).assign(time=pd.Timestamp(time))

    assert results(taken(4, day=2), again("2026-03-02 09:45")) == [(1, "fail"), (2, "incomplete")]
    retake = taken(4, day=2)
    soon = again(retake["time"].iloc[paper] + pd.Timedelta(seconds=30))
    assert results(taken(5, day=1), retake, soon) == [(1, "fail"), (2, "pass")]


def test_a_retake_that_has_only_begun_mends_no_failed_attempt():
    begun = [(1, "fail"), (2, "incomplete")]
    assert results(taken(4, day=1), taken(0, 1, day=2)) == begun
    two = taken(0, 2).assign(time=pd.date_range("2026-03-01 10:00", periods=2, freq="2min"))
    assert results(taken(4, day=1), two) == begun


def test_a_set_of_one_paper_comes_round_as_a_new_attempt():
    again = taken(0, 1).assign(time=pd.Timestamp("2026-03-01 11:00"))
    assert results(taken(1, 1, day=1), again, rule=SetRule(1, 1)) == [(1, "fail"), (2, "pass")]


@pytest.mark.parametrize("criteria", [[], ["Ideas", "Style"]])
@pytest.mark.parametrize("has_key_file", [False, True])
def test_a_code_for_a_whole_paper_is_a_miss_wherever_the_key_is(criteria, has_key_file):
    scored = pd.concat(
        [taken(0, criterion=name) for name in criteria] or [taken(0)], ignore_index=True
    )
    is_coded = scored["response"].isin(["Q0", "Q1", "Q2", "Q3"])
    codes = scored[is_coded].drop_duplicates("response").assign(score="blank")
    if criteria:
        codes = codes.assign(criterion="", true_score=np.nan)
    rows = pd.concat([scored.assign(rater="Bo"), scored[~is_coded], codes])
    key = scored.drop(columns=["rater", "read_type", "score"]) if has_key_file else None
    found = attempts(rows.drop(columns=["true_score"] * has_key_file), key=key)
    assert found[["rater", "result", "matched", "papers"]].to_numpy().tolist() == [
        ["Ann", "fail", 6, 10],
        ["Bo", "pass", 10, 10],
    ]


def test_a_key_file_reaches_a_paper_that_has_only_been_coded():
    rows = taken(0).astype({"score": str})
    rows.loc[:3, "score"] = "blank"
    key = rows[["response", "true_score"]]
    assert results(rows.drop(columns="true_score"), key=key) == [(1, "fail")]
