"""Names written once for several rows are filled down. Names that are merely missing are not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raterlens import read
from raterlens.reading import preview

KEYS = ["Essay", "Task", "Rater", "Criterion"]


def ratings(seed=1, essays=30):
    rng = np.random.default_rng(seed)
    rows = [
        (f"e{essay}", task, rater, criterion, rng.integers(1, 7))
        for essay in range(essays)
        for task in ("Letter", "Story")
        for rater in rng.choice(["Ana", "Bo", "Chen", "Dee"], 2, replace=False)
        for criterion in ("Content", "Style")
    ]
    return pd.DataFrame(rows, columns=[*KEYS, "Score"])


def written_once(table, names):
    """As an outline: each name stands until it, or one before it, changes."""
    typed = table.copy()
    for depth, name in enumerate(names, 1):
        typed[name] = table[name].mask(table.duplicated(names[:depth]), "")
    return typed


def csv(table):
    return table.to_csv(index=False).encode()


def assert_same(found, clean):
    pd.testing.assert_frame_equal(found.to_frame(), clean.to_frame())


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 99), st.permutations(KEYS), st.integers(1, 2))
def test_an_outline_in_any_order_gives_the_clean_result(seed, order, depth):
    clean = ratings(seed).sort_values(order)
    found = read(csv(written_once(clean, order[:depth])))
    assert_same(found, read(csv(clean)))
    assert any(f'blank under "{min(order[:depth], key=KEYS.index)}"' in n for n in found.notes)


@pytest.mark.parametrize("across", ["Criterion", "Rater"])
def test_so_do_wide_layouts(across):
    keys = [key for key in KEYS if key != across]
    clean = ratings().pivot(index=keys, columns=across, values="Score").reset_index()
    typed = csv(written_once(clean, ["Essay"]))
    assert_same(read(typed), read(csv(clean)))
    assert preview(typed).roles == preview(csv(clean)).roles


def test_a_time_written_with_the_name_goes_down_with_it():
    clean = ratings()
    clean["Time"] = pd.to_datetime("2026-06-01") + pd.to_timedelta(clean.index // 2, "min")
    typed = written_once(clean, KEYS[:3])
    typed["Time"] = typed["Time"].mask(typed["Rater"] == "")
    assert_same(read(csv(typed)), read(csv(clean)))


def test_each_file_may_be_an_outline_of_one_task():
    parts = [(task, rows.drop(columns="Task")) for task, rows in ratings().groupby("Task")]
    clean, typed = (
        [(f"Task {task}.csv", csv(written_once(rows, names))) for task, rows in parts]
        for names in ([], ["Essay"])
    )
    assert_same(read(typed), read(clean))


@pytest.mark.parametrize("footer", [",,,,3.5", ",,Average,,4", ",Story,Mean,Style,3"])
def test_a_total_under_an_outline_is_nobodys_rating(footer):
    found = read(csv(written_once(ratings(), ["Essay"])) + footer.encode())
    assert_same(found, read(csv(ratings())))
    assert found.set_aside["line"].tolist() == [len(ratings()) + 2]


@pytest.mark.parametrize("share", [0.05, 0.5, 0.95])
@pytest.mark.parametrize("name", ["Essay", "Rater"])
def test_names_lost_at_random_are_set_aside(name, share):
    table = ratings(essays=100)
    lost = (np.random.default_rng(3).random(len(table)) < share) & (table.index > 0)
    found = read(csv(table.assign(**{name: table[name].mask(lost, "")})))
    assert (len(found), len(found.set_aside)) == ((~lost).sum(), lost.sum())


def test_a_nameless_second_score_is_not_the_first_raters():
    found = read(b"essay,rater,score\ne1,Ana,3\ne1,,4\ne2,Bo,2\ne2,,2\ne3,Ana,5\ne3,,6\n")
    assert found.to_frame()["score"].tolist() == [3, 2, 5]
    assert set(found.set_aside["reason"]) == {"no rater is named"}


def test_a_task_that_is_seldom_given_is_not_spread():
    table = ratings().query("Task == 'Story' and Criterion == 'Style'").reset_index(drop=True)
    found = read(csv(table.assign(Task=table["Task"].where(table.index % 10 == 0, ""))))
    assert found.to_frame()["task"].eq("Story").sum() == 6


def test_responses_under_an_unknown_header_are_filled_down():
    clean = ratings().rename(columns={"Essay": "Aufsatz"})
    assert_same(read(csv(written_once(clean, ["Aufsatz"]))), read(csv(clean)))


def test_a_fact_written_with_the_name_does_not_become_a_criterion():
    clean = ratings().query("Task == 'Story'").pivot(index=KEYS[::2], columns=KEYS[3])["Score"]
    clean = clean.reset_index().assign(Length=lambda table: table.index // 2 % 7)
    typed = written_once(clean, ["Essay"]).assign(
        Length=clean["Length"].where(clean.index % 2 == 0)
    )
    assert_same(read(csv(typed)), read(csv(clean)))


@pytest.mark.parametrize(
    "occasional", [{"Expert": 4}, {"Moderator": "Eli", "Moderator score": 4}], ids=str
)
def test_an_occasional_read_is_not_spread(occasional):
    rng = np.random.default_rng(4)
    table = pd.DataFrame({"Essay": [f"e{number}" for number in range(40)]})
    for number, name in ((1, "Ana"), (2, "Bo")):
        if len(occasional) > 1:
            table[f"Marker {number}"], table[f"Score {number}"] = name, rng.integers(1, 7, 40)
        else:
            table[f"R0{number}"] = rng.integers(1, 7, 40)
    for name, cell in occasional.items():
        table[name] = pd.Series(cell, table.index[::4])
    assert len(read(csv(table))) == 90
