"""What any table may need: a search, the pool's figures as rows, and its unexplained blanks."""

import re
from collections.abc import Iterable

import pandas as pd

from raterlens import Analysis
from raterlens_dashboard.views.common.glossary import term


def matching(table: pd.DataFrame, query: str) -> pd.DataFrame:
    """The rows in which a rater's or partner's name holds the query, in any case."""
    if not query.strip():
        return table
    names = table.reset_index().filter(["rater", "partner"])
    found = [names[key].str.contains(query.strip(), case=False, regex=False) for key in names]
    return table[pd.concat(found, axis=1).any(axis=1).to_numpy()]


def figures(result: Analysis, keys: Iterable[str]) -> pd.DataFrame:
    """Figures of the whole pool, each with its meaning or the reason that it is blank."""
    rows = []
    for key in keys:
        entry, value = term(key), result.summary[key]
        meaning = result.reasons.get(key, entry.meaning) if pd.isna(value) else entry.meaning
        rows.append((entry.label, entry.write(value), meaning))
    return pd.DataFrame(rows, columns=["figure", "value", "meaning"]).set_index("figure")


def unexplained_blanks(table: pd.DataFrame) -> list[str]:
    """The figures with a blank that the row's own remark does not account for."""
    remark = table.get("remark", pd.Series("", table.index, dtype="str"))
    return [
        key
        for key in table.columns[table.isna().any()]
        if term(key).style != "text"
        and not remark[table[key].isna()].str.contains(_remarked_on(key)).all()
    ]


def _remarked_on(key: str) -> str:
    return rf"[:,] {re.escape(term(key).label)} -?\d"
