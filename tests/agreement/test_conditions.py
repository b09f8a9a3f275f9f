from dataclasses import replace

import pandas as pd

import raterlens


def test_each_code_is_set_against_what_the_other_reader_did():
    scores = pd.DataFrame({"response": ["e3", "e4", "e4"], "rater": [*"BAB"], "score": [2, 3, 4]})
    rows = [
        ("e1", "A", "blank"),
        ("e1", "B", "blank"),
        ("e2", "A", "blank"),
        ("e2", "B", "off topic"),
        ("e3", "A", "blank"),
        ("e5", "A", "illegible"),
    ]
    codes = pd.DataFrame(rows, columns=["response", "rater", "code"]).assign(task="", criterion="")
    table = raterlens.analyze(replace(raterlens.read(scores), conditions=codes)).conditions
    assert table.loc["blank"].tolist() == [4, 2, 4, 0.5, 0.25, 0.25]
    assert table.at["off topic", "other_code"] == 1
    assert table.loc["illegible", ["same_code", "scored"]].isna().all()
