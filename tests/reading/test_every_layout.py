"""The same ratings, written in every layout, are read back the same."""

import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raterlens import read
from raterlens.reading import preview

RATERS = ["007", "7", "NA", "R02", "R10", "Zoë", "Mark", "x@example.org"]
CRITERIA = ["Content", "Style", "Word choice"]


@st.composite
def ratings(draw):
    """Two or three reads of each essay, on one criterion or several."""
    criteria = CRITERIA[: draw(st.integers(1, 3))]
    pool = draw(st.lists(st.sampled_from(RATERS), min_size=2, max_size=5, unique=True))
    rows = [
        (f"e{essay}", rater, criterion, draw(st.integers(2, 12)) / 2)
        for essay in range(1, draw(st.integers(3, 8)))
        for rater in draw(st.lists(st.sampled_from(pool), min_size=2, max_size=3, unique=True))
        for criterion in criteria
    ]
    return pd.DataFrame(rows, columns=["Essay", "Rater", "Criterion", "Score"])


def csv(table, **options):
    return table.to_csv(**{"index": False} | options).encode()


def by_criterion(long):
    if "Criterion" not in long:
        return long
    wide = long.pivot(index=["Essay", "Rater"], columns="Criterion", values="Score")
    return wide.rename_axis(columns=None).reset_index()


def spread(long, across):
    keys = [name for name in long if name not in (across, "Score")]
    return long.pivot(index=keys, columns=across, values="Score").reset_index()


def two_tiers(long):
    return long.pivot(index="Essay", columns=list(long.columns[1:-1]), values="Score")


def joined_headers(long):
    wide = two_tiers(long)
    if "Criterion" in long:
        wide.columns = [" - ".join(names) for names in wide.columns]
    return csv(wide, index=True)


def reads_in_a_row(long, header):
    wide = by_criterion(long)
    wide = wide.assign(read=wide.groupby("Essay").cumcount() + 1).set_index(["Essay", "read"])
    wide = wide.unstack().sort_index(axis=1, level=1, sort_remaining=False)
    wide.columns = [header.format(name, read) for name, read in wide.columns]
    return csv(wide, index=True)


def per_rater(long):
    return [
        (name, part.drop(columns="Rater")) for name, part in by_criterion(long).groupby("Rater")
    ]


def workbook(sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        for name, table in sheets:
            table.to_excel(book, sheet_name=name, index=False)
    return content.getvalue()


def google_form(long):
    wide = by_criterion(long)
    names = {name: f"Rate the essay [{name}]" for name in CRITERIA}
    names |= {"Rater": "What is your name?", "Essay": "Which essay are you scoring?"}
    wide = wide.rename(columns=names).assign(**{"Any comments?": "none"})
    wide.insert(0, "Timestamp", "2026/06/30 2:05:09 PM GMT+1")
    return csv(wide)


def qualtrics(long):
    wide = by_criterion(long)
    own = {"StartDate": "2026-06-30 14:00:00", "EndDate": "2026-06-30 14:05:00", "Status": "0"}
    own |= {"Progress": 100, "Finished": 1, "ResponseId": [f"R_{row}" for row in wide.index]}
    texts = ["Start Date", "End Date", "Response Type", "Progress", "Finished", "Response ID"]
    texts += [f"Rate the essay. - {name}" if name in CRITERIA else name for name in wide]
    table = pd.concat([pd.DataFrame(own), wide], axis=1)
    codes = [*own, *(f"Q{number}" for number in range(1, wide.shape[1] + 1))]
    headers = csv(pd.DataFrame([texts, [f'{{"ImportId":"{c}"}}' for c in codes]], columns=codes))
    return headers + csv(table, header=False)


def label_studio(long):
    wide = by_criterion(long).rename(columns={"Rater": "annotator", "Essay": "essay_id"})
    for name in wide.columns[2:]:
        wide[name] = [f'[{{"rating": {score}}}]' for score in wide[name]]
    own = {"annotation_id": wide.index + 40, "id": wide["essay_id"].factorize()[0] + 500}
    wide = wide.assign(**own, lead_time=wide.index * 1.7, created_at="2026-06-30T14:05:09.123456Z")
    return csv(wide.sort_index(axis=1))


LAYOUTS = {
    "row per rating": csv,
    "column per criterion": lambda long: csv(by_criterion(long)),
    "column per rater": lambda long: csv(spread(long, "Rater")),
    "column per rater, as a frame": lambda long: spread(long, "Rater"),
    "row per rater": lambda long: csv(spread(long, "Essay")),
    "rater and criterion in a header": joined_headers,
    "rater over criterion": lambda long: csv(two_tiers(long), index=True),
    "reads numbered last": lambda long: reads_in_a_row(long, "{} {}"),
    "reads numbered first": lambda long: reads_in_a_row(long, "R{1}_{0}"),
    "reads not numbered": lambda long: reads_in_a_row(long, "{}"),
    "sheet per rater": lambda long: workbook(per_rater(long)),
    "file per rater": lambda long: [(f"{name}.csv", csv(part)) for name, part in per_rater(long)],
    "files in parts": lambda long: [("a.csv", csv(long[::2])), ("b.csv", csv(long[1::2]))],
    "Google Forms": google_form,
    "Qualtrics": qualtrics,
    "Label Studio": label_studio,
}


def scores(found):
    return found.to_frame().drop(columns=["time", "read_type"], errors="ignore")


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(derandomize=True, deadline=None, max_examples=4)
@given(ratings())
def test_ratings_survive_every_layout(layout, long):
    if long["Criterion"].nunique() == 1:
        long = long.drop(columns="Criterion")
    source = LAYOUTS[layout](long)
    found = read(source)
    expected = long.rename(columns=str.lower).rename(columns={"essay": "response"})
    assert sorted(scores(found)[expected.columns].to_numpy().tolist()) == sorted(
        expected.to_numpy().tolist()
    )
    pd.testing.assert_frame_equal(scores(found), scores(read(long)))
    assert found.set_aside.empty
    # Confirming the guess, as the Data page lets a user do, changes nothing.
    guess = preview(source)
    confirmed = read(source, layout=guess.layout, columns=guess.roles)
    pd.testing.assert_frame_equal(confirmed.to_frame(), found.to_frame())
