"""What holds for any input."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from raterlens import InputError, read

quick = settings(derandomize=True, deadline=None, max_examples=60)
NAMES = st.sampled_from(["007", "7", "NA", "R2", "R10", "Zoë", 'a "b", c', "1.10", "x;y"])
SHEETS = st.dictionaries(
    st.tuples(NAMES, NAMES), st.tuples(st.integers(1, 6), st.integers(1, 6)), min_size=1
)
ROLES = ["score", "trait", "task", "time", "date", "reading", "type", "read_type", "true_score"]
HEADERS = st.lists(st.sampled_from([*ROLES, "team", "Style", "Total"]), min_size=1, max_size=5)
CELLS = st.sampled_from(
    ["", "1", "2", "3", "2.5", "0.37", "99", "-1", "1e30", ".", "x", "resolved", "1/2/2026", "9:30"]
)


@quick
@given(SHEETS, st.sampled_from(",;\t"), st.randoms(use_true_random=False))
def test_layout_format_and_row_order_do_not_matter(sheet, separator, random):
    rows = [(*who, *scores) for who, scores in sheet.items()]
    random.shuffle(rows)
    wide = pd.DataFrame(rows, columns=["response", "rater", "Content", "Style"])
    long = wide.melt(["response", "rater"], var_name="criterion", value_name="score")
    first = read(long.iloc[::-1]).to_frame()
    assert set(first.itertuples(index=False)) == set(long[first.columns].itertuples(index=False))
    for table in (wide, long, first):
        for source in (table, table.to_csv(index=False, sep=separator).encode()):
            pd.testing.assert_frame_equal(read(source).to_frame(), first)


@settings(quick, max_examples=200)
@given(HEADERS, st.lists(st.lists(CELLS, min_size=7, max_size=7), min_size=1, max_size=40))
def test_any_table_is_refused_or_read_soundly(headers, rows):
    table = pd.DataFrame(rows).iloc[:, : 2 + len(headers)]
    try:
        ratings = read(table.set_axis(["essay", "rater", *headers], axis=1))
    except InputError:
        return
    blocks = max(1, (ratings.columns["role"] == "criterion score").sum())
    assert len(ratings) + len(ratings.set_aside) == (table != "").any(axis=1).sum() * blocks
    facets = (ratings.response, ratings.task, ratings.criterion, ratings.rater)
    keys = list(zip(*(facet.codes for facet in facets), ratings.reading, strict=True))
    assert keys == sorted(set(keys))
    for facet in facets:
        assert facet.codes.dtype == np.intp
        assert set(facet.codes) == set(range(facet.size))
    for score, position, kind in zip(ratings.score, ratings.scale, ratings.read_type, strict=True):
        scale = ratings.scales[position]
        assert scale.low <= score <= scale.high
        if scale.points and kind != 5:
            steps = (score - scale.low) / scale.step
            assert np.isclose(steps, np.rint(steps))


@quick
@given(st.sampled_from([b"", b"essay,rater,score\n1,A,2\n"]), st.binary(max_size=60))
def test_any_bytes_give_ratings_or_an_input_error(start, rest):
    try:
        assert len(read(start + rest))
    except InputError as error:
        assert str(error).strip()
