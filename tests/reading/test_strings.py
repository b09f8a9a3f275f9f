"""The quick steps on text, against plain Python."""

import re

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from raterlens.reading.apply.labels import name_notes
from raterlens.reading.strings import are_codes, coded, is_made_of, to_index

quick = settings(derandomize=True)
NAMES = st.text("aAb01 .-é", max_size=3)


def arrow(cells):
    return pa.array(cells, pa.large_string())


@quick
@given(st.lists(st.tuples(st.none() | NAMES, st.integers(1, 5))))
def test_codes_give_back_the_cells_whether_or_not_they_come_in_runs(runs):
    cells = [cell for cell, length in runs for _ in range(length)]
    codes, values = coded(arrow(cells))
    distinct = [value if isinstance(value, str) else None for value in values]
    assert distinct == list(dict.fromkeys(cells))
    assert [distinct[code] for code in codes] == cells


@quick
@given(st.lists(NAMES), st.integers(0, 3))
def test_text_is_never_said_to_lack_a_character_that_it_has(cells, first):
    assert is_made_of(arrow(cells), "ab01") == (set("".join(cells)) <= set("ab01"))
    if is_made_of(arrow(cells)[first:], "ab01"):
        assert set("".join(cells[first:])) <= set("ab01")


@quick
@given(st.lists(NAMES, min_size=1))
def test_codes_are_single_words_with_a_digit(cells):
    expected = all(re.fullmatch(r"[aAb01]*[01][aAb01]*", cell) for cell in cells)
    assert are_codes(to_index(arrow(cells))) == expected


@quick
@given(st.lists(st.text("aAb01 -", min_size=1, max_size=2), unique=True))
def test_names_that_differ_only_in_case_or_spacing_are_always_noted(names):
    are_alike = len({name.lower().replace(" ", "") for name in names}) < len(names)
    assert len(list(name_notes(to_index(arrow(names)), "rater"))) == are_alike


def test_cells_unlike_those_at_the_top_are_coded_as_well():
    rising, runs = [f"{n:04}" for n in range(300)], ["a"] * 300
    for cells in (rising + runs + rising, runs + rising + [None] + runs):
        codes, values = coded(arrow(cells))
        assert values.is_unique
        assert values[codes].equals(to_index(arrow(cells)))
