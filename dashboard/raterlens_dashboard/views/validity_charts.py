"""Scores below, at and above the key: by rater, and by key."""

import pandas as pd
import plotly.graph_objects as go

from raterlens import Analysis
from raterlens_dashboard.views import validity
from raterlens_dashboard.views.common.palette import BLUE, GREY, ORANGE
from raterlens_dashboard.views.common.side_by_side import stacked_shares

_MOST_KEYS = 20
_LONGEST_KEY = 36
"""Room for a response, a task and a criterion, which tell keys apart only together."""
_COLOURS = {"Same as key": BLUE, "Below": ORANGE, "Above": GREY, "Another label": ORANGE}


def by_rater(result: Analysis) -> go.Figure | None:
    """Each rater's scores against the key, the fewest matches first."""
    return stacked_shares(_shares(result, validity.raters(result)), _COLOURS, "Raters")


def by_key(result: Analysis) -> go.Figure | None:
    """The scores given to the disputed keys, and to those that are matched least."""
    table = validity.papers(result).head(_MOST_KEYS)
    names = table["response"]
    for part in ("task", "criterion"):
        if validity.papers(result).groupby("response")[part].nunique().max() > 1:
            names = names + " " + table[part]
    shares = _shares(result, table.set_axis(pd.Index(names)))
    figure = stacked_shares(shares, _COLOURS, "Keys", _LONGEST_KEY)
    return figure and figure.update_layout(height=400)


def _shares(result: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    same = table["validity_exact"]
    if result.ratings.is_ordered:
        misses = {"Below": table["validity_low"], "Above": table["validity_high"]}
    else:
        misses = {"Another label": 1 - same}
    return pd.DataFrame({"Same as key": same} | misses)
