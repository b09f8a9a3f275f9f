"""Rows under the header that hold no ratings: the header again, totals, and trial submissions."""

import numpy as np

from raterlens.arrays import Bools
from raterlens.reading.assembly.ledger import Ledger, Reason
from raterlens.reading.headers import Role
from raterlens.reading.layouts.blocks import Layout
from raterlens.reading.layouts.exports import trial_rows
from raterlens.reading.layouts.summaries import summary_rows
from raterlens.reading.table import Column, Table


def set_aside_other_rows(layout: Layout, ledger: Ledger) -> None:
    table, roles = ledger.table, layout.blocks[0].roles
    keys = [roles[role] for role in (Role.RESPONSE, Role.RATER) if roles[role] in table.columns]
    ledger.set_aside_rows(trial_rows(table), Reason.TRIAL)
    ledger.set_aside_rows(_headers(table, [*keys, roles[Role.SCORE]]), Reason.HEADER)
    # Where rows name their rater, a total has none, and is set aside for that.
    if layout.name in ("column per rater", "row per rater", "sheet per rater") and keys:
        ledger.set_aside_rows(summary_rows(keys[0]), Reason.SUMMARY)


def _headers(table: Table, columns: list[Column]) -> Bools | None:
    rows = np.ones(len(table), dtype=bool)
    for column in columns[:2]:
        if column.values.dtype.kind != "O" or not (named := column.text == column.name).any():
            return None
        rows &= np.asarray(named)[column.codes]
    return rows
