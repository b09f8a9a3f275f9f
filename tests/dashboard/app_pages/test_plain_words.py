"""Tabs and questions, as someone reads them who knows no statistics and no Python."""

import re

import numpy as np
import pandas as pd
import pytest

import raterlens
from dashboard.cases import TITLES, crossed, in_words, per_rater
from dashboard.driving import visit, words
from raterlens.simulate import DEMOS, two_years
from raterlens_dashboard.views import proposals, years

LIBRARY = re.compile(
    r'\w_\w|=|--|the layout "|the roles? "|"(latest|rereads|namesakes|ignore)"|list it as'
)
ONE = crossed(criteria=("Ideas",)).drop(columns="criterion")
GRID = {"zib": [3, 1, 4], "zab": [2, 4, 3], "zob": [4, 2, 1], "zub": [1, 3, 3]}
DOUBTFUL = {
    "grades": in_words(crossed()),
    "rows or columns": pd.DataFrame({"x": ["ox", "bee", "yak"]} | GRID),
    "repeats": crossed().drop(columns="criterion"),
    "an unknown column": crossed()
    .assign(zib=lambda own: np.tile(["p", "q"], 240))
    .drop(columns="criterion"),
    "no rater": ONE.drop(columns="rater"),
    "two names in a header": per_rater().set_axis(
        ["response", "zib_ox", "zib_yak", "zab_ox", "zab_yak"], axis="columns"
    ),
    "a code": ONE.assign(score=(ONE["score"] - 1).mask(ONE.index % 15 == 0, -1)),
}


def first_words(block):
    return next(element for element in block if not hasattr(element, "children"))


@pytest.mark.parametrize("demo", ["engines", "supervised"])
def test_every_tab_opens_with_a_sentence(start, demo):
    app, seen = start(DEMOS[demo].ratings()), set()
    for page in TITLES:
        app.query_params["name"] = "R01"
        for tab in visit(app, page).tabs:
            opening = first_words(tab)
            assert (opening.type, opening.value[-1]) == ("text", "."), (page, tab.label)
            seen.add(page)
    assert seen >= {"rater", "candidates", "machines", "reliability", "rasch", "data"}


@pytest.mark.parametrize("page", ["leaderboard", "reliability"])
def test_cautions_share_one_box(start, page):
    (box,) = visit(start(), page).warning
    assert "may flatter R07" in box.value
    assert "2 clusters" in box.value


@pytest.mark.parametrize(("order", "side"), [(1, "harsher"), (-1, "more lenient")])
def test_a_shift_lies_inside_the_interval_that_is_given_for_it(order, side):
    said = years.lead(raterlens.compare(*map(raterlens.read, two_years()[::order])))
    size, low, high = map(float, re.findall(r"[-+]?\d\.\d\d", said))
    assert side in said
    assert 0 < low < size < high


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_question_names_the_doubt_and_no_keyword(case):
    with pytest.raises(raterlens.QuestionError) as raised:
        raterlens.read(DOUBTFUL[case])
    asked = proposals.asked(raised.value)
    assert LIBRARY.search(str(raised.value))
    assert not LIBRARY.search(asked), asked
    assert asked.startswith(str(raised.value).partition(". ")[0])


def test_a_question_is_in_the_page_s_words_wherever_it_shows(start):
    app = start(in_words(crossed()))
    for page in ("overview", "data", "more"):
        assert "order is not known" in words(visit(app, page))
        assert "unordered" not in words(app)
