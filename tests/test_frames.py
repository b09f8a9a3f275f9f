"""The quick ways to build a table, against pandas' own."""

import numpy as np
import pandas as pd

from raterlens.frames import wide


def test_a_wide_table_is_the_one_that_pandas_builds_and_shares_no_column():
    columns = {
        "mean": np.array([1.5, np.nan]),
        "ratings": np.array([3, 4]),
        "status": np.array(["fine", "flagged"]),
        "level": np.array([0.0, -1]),
        "extreme": np.array([True, False]),
    }
    index = pd.Index(["A", "B"], name="rater")
    table = wide(columns, index)
    pd.testing.assert_frame_equal(table, pd.DataFrame(columns, index))
    table.loc["A", "mean"] = 9
    assert columns["mean"][0] == 1.5
