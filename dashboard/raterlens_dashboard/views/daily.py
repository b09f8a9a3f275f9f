"""The daily table: reads, pace, agreement and use of the scale."""

import pandas as pd

from raterlens import Analysis, Breakdown, counted
from raterlens_dashboard.views import agreement, periods
from raterlens_dashboard.views.common.export import Export
from raterlens_dashboard.views.common.glossary import Term

_COLUMNS = (
    *("reads", "pace", "compared", "exact", "adjacent", "discrepant", "high", "low", "gap"),
    *("mean", "validity_exact", "validity_bias"),
)
_MIRRORED = ["high", "low", "gap"]
"""Within the pool, each score above a partner's has its match below."""


def breakdowns(result: Analysis) -> list[Breakdown]:
    """What the daily table can have a row for, on these ratings."""
    ratings = result.ratings
    offered: dict[Breakdown, bool] = {
        "rater": True,
        "team": ratings.team is not None,
        "task": ratings.task.size > 1,
        "criterion": ratings.criterion.size > 1,
    }
    return [name for name, is_there in offered.items() if is_there]


def lead(result: Analysis) -> str:
    """How many reads were made, how fast, and how often they match."""
    pool = result.daily("pool").iloc[0]
    pace = f", typically {pool['pace']:,.0f} seconds apart" if pd.notna(pool["pace"]) else ""
    work = f"{counted(len(result.raters), 'rater')} made {counted(pool['reads'], 'read')}{pace}."
    if pd.isna(pool["exact"]):
        return f"{work} {agreement.lead(result)}".strip()
    return f"{work} {pool['exact']:.1%} of the pairs of scores given to the same work match."


def figures(result: Analysis, by: Breakdown) -> pd.DataFrame:
    """The daily table, with the columns that a page shows."""
    table = result.daily(by)
    table = table.filter([*_COLUMNS, *table.filter(regex="^score ")])
    return table if by in ("rater", "team") else table.drop(columns=_MIRRORED)


def with_pool(result: Analysis, by: Breakdown) -> pd.DataFrame:
    """Every column, under a first row for everyone."""
    return pd.concat([result.daily("pool"), result.daily(by)]).rename_axis(by)


def why_no_trend(result: Analysis) -> str:
    """Why there is no trend to draw; empty if there is one."""
    if result.ratings.time_span is None:
        return periods.NO_TIMES
    return "" if len(result.trend()) > 1 else "The ratings span too little time to show a trend."


def _score_heading(column: str, _: int) -> Term | None:
    if not column.startswith("score "):
        return None
    return Term(f"S{column[1:]}", "The share of the rater's scores at this point.", "share")


TERMS = {
    "pace": Term("Pace (s)", "The typical seconds from one paper to the next.", "count"),
    "compared": Term("Compared", "Reads of work that another rater scored too.", "count"),
    "high": Term("Higher", "Scores above the partner's.", "share"),
    "low": Term("Lower", "Scores below the partner's.", "share"),
    "distance": Term("Distance", "The mean points between a score and its partners'."),
    "period": Term("Period", "When the period began.", "text"),
}
EXPORTS = {
    "daily": Export(
        "Daily figures",
        "Each rater's reads, pace, agreement and use of the scale.",
        heading=_score_heading,
    ),
    "trend": Export("Trend", "The pool's figures, period by period."),
}
