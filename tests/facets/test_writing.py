import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import raterlens
from raterlens import Settings
from raterlens.facets import table_7, write_specification
from raterlens.reading import preview

AWKWARD = ['a"b', "x\nData = secret", "*", "%file", "a;b", "a_b", "1-6", "R2", "007", "7", "é, =;~"]


def frame(points=(1, 2, 3, 4), raters=("R01", "R02", "R03")):
    rows = product(range(12), raters, ("T1", "T2"), ("Ideas", "Style"))
    table = pd.DataFrame(rows, columns=["response", "rater", "task", "criterion"])
    return table.assign(score=np.random.default_rng(1).choice(points, len(table)))


def read_back(ratings, model=None):
    back = raterlens.read(write_specification(ratings, model).encode())
    pd.testing.assert_frame_equal(back.to_frame(), ratings.to_frame())
    assert back.scales == ratings.scales
    return back


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.lists(st.sampled_from(AWKWARD), min_size=2, max_size=4, unique=True),
    st.sampled_from([(0, 1), (1, 1.5, 2, 2.5), (-2, -1, 0, 1), (100, 200, 300), ("lo;w", "hi gh")]),
)
def test_names_and_scales_come_back(raters, points):
    read_back(raterlens.read(frame(points, raters), scale=points))


@pytest.mark.parametrize(
    "model",
    [
        *(Settings(scales=owner) for owner in ("shared", "criterion", "task", "item", "rater")),
        Settings(scales="rater", match="levels", ignore=("task",)),
    ],
)
def test_the_model_comes_back(model):
    assert read_back(raterlens.read(frame()), model).settings == model


def test_adjudications_come_back_but_are_comments_to_facets():
    table = frame().assign(team="North | 1", time=pd.Timestamp("2026-03-14 09:30"))
    table["read_type"] = table["rater"].map(
        {"R01": "first", "R02": "second", "R03": "adjudication"}
    )
    ratings = raterlens.read(table)
    read_back(ratings)
    data = write_specification(ratings).partition("Data =\n")[2].splitlines()
    assert sum(not line.startswith(";") for line in data) == 96


def test_table_7_prints_the_results():
    result = raterlens.analyze(raterlens.read(frame()), method="jmle")
    text, raters = table_7(result), result.raters
    assert "Method: JMLE" in text and text.count("Table 7.") == 4
    row = next(line for line in text.splitlines() if "R02" in line).replace("|", " ").split()
    expected = raters.loc["R02", ["ratings", "mean", "fair_average", "severity", "severity_se"]]
    assert list(map(float, row[1:6])) == pytest.approx(list(expected), abs=0.0051)
    assert "agreement opportunities: 144 " in text
    true_sd = re.search(r"Sample: RMSE \S+ +Adj \(True\) S.D. (\S+)", text.partition("7.2.1")[2])[1]
    variance = raters["severity"].var() - (raters["severity_se"] ** 2).mean()
    assert float(true_sd) == pytest.approx(max(variance, 0) ** 0.5, abs=0.0051)


def test_table_7_names_its_method_or_says_why_there_is_none():
    assert "Method: pairwise" in table_7(raterlens.analyze(raterlens.read(frame())))
    assert "no Table 7" in table_7(raterlens.analyze(raterlens.read(frame(points=(3,)))))


def test_a_preview_shows_a_specifications_facets_for_columns():
    content = write_specification(raterlens.read(b"essay,rater,score\ne1,A,1\ne1,B,2\n")).encode()
    shown = preview(content)
    assert (shown.cells.empty, shown.roles) == (True, {"Response": "response", "Rater": "rater"})
