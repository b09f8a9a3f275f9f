"""Grades in their true order, and codes that are no scores."""

import pandas as pd
import pytest

from raterlens import read
from raterlens.errors import QuestionError


def read_scores(scores, **choices):
    by_name = scores if isinstance(scores, dict) else {"only": scores}
    rows = [(i, "A", name, s) for name, given in by_name.items() for i, s in enumerate(given)]
    return read(pd.DataFrame(rows, columns=["essay", "rater", "trait", "score"]), **choices)


@pytest.mark.parametrize(
    ("grades", "scores"),
    [
        ("A,B,D", [4, 3, 1]),
        ("A,D,F", [5, 2, 1]),
        ("A,E,F", [6, 2, 1]),
        ("A+,A,b,C", [4, 3, 2, 1]),
        ("A*,A,C", [4, 3, 1]),
        ("A\u2212,B+,B,C -", [7, 6, 5, 1]),
        ("C1,A2,B1", [4, 1, 2]),
        ("B2,B1+,A2", [5, 4, 1]),
        ("Excellent,poor,Good,fair,very good", [5, 1, 3, 2, 4]),
        ("weak,fair,good,strong", [1, 2, 3, 4]),
        ("Agree,Strongly disagree,Neutral,strongly_agree", [4, 1, 3, 5]),
        ("Merit,Fail,Distinction,Pass", [3, 1, 4, 2]),
        ("Yes,no,YES", [2, 1, 2]),
        ("Meets expectations,Below expectations,Exceeds expectations", [2, 1, 3]),
        ("High,Low,Medium", [3, 1, 2]),
        ("3 - Proficient,1 - Novice,0 - Off topic", [3, 1]),
        ("Level 3,Level 1,Good (2),4. Great", [3, 1, 2, 4]),
        ("1 - Absent,2 - Partly illegible,3 - Clear", [1, 2, 3]),
        ("present,absent", [2, 1]),
        ("3/5,5/5,1/5", [3, 5, 1]),
        ("2¼,2 1/2,3", [2.25, 2.5, 3]),
        ("A,99,B,Off-topic,n/a", [2, 1]),
    ],
)
def test_true_order(grades, scores):
    assert read_scores(grades.split(",")).score.tolist() == scores


@pytest.mark.parametrize(
    "grades",
    ["red,amber,green", "fair,average,good", "good,poor,meh", "E,G,F", "A1,B3,C4", "A,B,3"],
)
def test_an_unknown_order_is_asked_for(grades):
    with pytest.raises(QuestionError) as asked:
        read_scores(grades.split(","))
    assert (asked.value.setting, set(asked.value.values)) == ("scale", set(grades.split(",")))


def test_each_criterion_may_have_its_own_kind_of_scale():
    scores = {"a": [1, 4, 2, 2], "b": ["yes", "no"] * 2, "c": ["red", "green"] * 2}
    with pytest.raises(QuestionError) as asked:
        read_scores(scores)
    assert (asked.value.setting, asked.value.values) == ("scales", ("green", "red"))
    assert asked.value.about == "c"
    ratings = read_scores(scores, scales={"c": ["red", "amber", "green"]})
    assert ratings.score.tolist() == [1, 2, 1, 4, 1, 3, 2, 2, 1, 2, 1, 3]
    assert [str(ratings.scales[i]) for i in ratings.scale[:3]] == [
        "1 to 4",
        "no < yes",
        "red < amber < green",
    ]


def test_a_criterion_off_the_stated_scale_does_not_vanish():
    with pytest.raises(QuestionError, match="not on the scale given"):
        read_scores({"a": [1, 2, 3] * 30, "b": [10, 20] * 20}, scale=[1, 2, 3])


@pytest.mark.parametrize("half", [3.5, 2.25, 6.5])
def test_a_rare_half_point_is_kept_without_halving_the_step(half):
    ratings = read_scores([*range(1, 7)] * 20 + [half])
    assert (ratings.score[-1], ratings.scales[0].step) == (half, 1)
    assert str(half) in ratings.notes[0]


@pytest.mark.parametrize("code", [99, 999, -1, -9, -99, 9, "."])
def test_missing_codes_never_stretch_a_small_file(code):
    ratings = read_scores([1, 2, 3, 4, 2, 3, 3, code])
    assert (str(ratings.scales[0]), len(ratings)) == ("1 to 4", 7)


def test_99_beside_a_long_scale_in_a_small_file():
    ratings = read_scores({"a": [1, 2, 3, 4, 6, 5, 99], "b": [55, 70, 85, 99, 62, 91]})
    assert ratings.set_aside["trait"].tolist() == ["a"]


def test_a_bipolar_scale_without_a_middle():
    assert len(read_scores([-2, -1, 1, 2] * 3)) == 12


def test_stated_codes():
    ratings = read_scores([1, 2, 0, 3, 8, "x"], missing=[0, "X"], conditions=[8])
    assert (ratings.score.tolist(), ratings.conditions["code"].tolist()) == ([1, 2, 3], ["8"])


def test_condition_codes_of_independent_reads():
    ratings = read(
        b"essay,rater,score,read type\n1,A,Blank,first\n1,B,blank,second\n1,C,blank,resolved\n"
        b"2,A,XX,first\n2,B,2,second\n3,A,OT,first\n3,A,3,first\n3,B,3..,second\n4,A,1,first\n"
        b"4,B,2,second\n5,A,.,first\n"
    )
    assert ratings.conditions.to_dict("list") == {
        "response": ["1", "1", "2"],
        "task": [""] * 3,
        "criterion": [""] * 3,
        "rater": ["A", "B", "A"],
        "code": ["Blank", "Blank", "XX"],
    }
    assert ratings.set_aside["line"].tolist() == [2, 3, 4, 5, 7, 9, 12]


def test_words_that_describe_a_response_are_no_criteria():
    rows = [
        (i // 2, i % 2, i % 4, i * i % 5, ["yes", "no"][i % 3 % 2], "ABC"[i // 2 % 3])
        for i in range(60)
    ]
    frame = pd.DataFrame(rows, columns=["essay", "rater", "Ideas", "Style", "Late", "Stream"])
    assert read(frame).criterion.labels.tolist() == ["Ideas", "Style"]


def test_keys_in_grades():
    ratings = read(b"essay,rater,score,true score\n1,X,A,B\n2,X,C,\n")
    assert (ratings.score[0], ratings.true_score[0]) == (3, 2)
