"""The topics' figures side by side: the rater table, the summary, and why any of them is blank."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raterlens import frames
from raterlens.findings import Figure, Findings
from raterlens.topics import Context, once

NO_PARTNER = "A rater who shares no independent read with a colleague cannot be compared."
_POSITIONS = (
    "The raters' columns are positions, such as first and second read, and not people. "
    "There are figures for the pool, but no verdicts on raters."
)


@dataclass(frozen=True, eq=False, repr=False)
class Overview:
    raters: pd.DataFrame
    summary: dict[str, Any]
    reasons: Mapping[str, str]
    notes: list[str]
    unconverged: tuple[str, ...]
    measures: list[str]
    """The columns of `raters` that are amounts, and not labels."""


@once
def overview(context: Context) -> Overview:
    """The findings of every topic that runs within `analyze`, none of which may call this."""
    topics = [topic for topic in context.topics if topic.progress]
    columns = _in_order(figure for topic in topics for figure in topic.result.RATERS)
    keys = _in_order(figure for topic in topics for figure in topic.result.SUMMARY)
    found = Findings().including(*(topic(context) for topic in topics))
    found = _with_nobody_compared(found, [*columns, *keys])
    if context.ratings.settings.read.positions:
        found = _without_personal_figures(found, columns)
    names = context.ratings.rater.labels.rename("rater")
    # One value may stand for every rater, and a column of another length is an error.
    by_column = {c.name: np.full(len(names), found.raters.get(c.name, np.nan)) for c in columns}
    summary = {key.name: found.summary.get(key.name, np.nan) for key in keys}
    tables = {name for topic in topics for name in topic.result.table_names()}
    reasons = _reasons_for_blanks(found, by_column, summary, columns, tables)
    notes = list(dict.fromkeys([*context.ratings.notes, *found.notes, *reasons.values()]))
    measures = [column.name for column in columns if not column.is_label]
    raters = frames.wide(by_column, names)
    return Overview(raters, summary, MappingProxyType(reasons), notes, found.unconverged, measures)


def _in_order(declared: Iterable[Figure]) -> list[Figure]:
    ordered: list[Figure] = []
    names: list[str] = []
    for figure in declared:
        place = names.index(figure.after) + 1 if figure.after else len(names)
        ordered.insert(place, figure)
        names.insert(place, figure.name)
    return ordered


def _is_checked(found: Findings) -> Any:
    """For each rater, whether a colleague, a key or anything else bears on their scores."""
    return np.greater(found.raters.get("checked", 0), 0)


def _with_nobody_compared(found: Findings, declared: list[Figure]) -> Findings:
    """The findings, with one reason for nearly every blank if no two raters ever met."""
    if found.summary["shared_responses"]:
        return found
    is_any_checked = _is_checked(found).any()
    if found.summary["raters"] == 1:
        reason = "There is only one rater, so there is nobody to compare them with."
    elif is_any_checked:
        reason = "Figures between raters need responses that two of them scored independently."
    else:
        reason = (
            "No response was scored independently by two raters on the same task and criterion, "
            "so raters cannot be compared."
        )
    spared = ("nobody", "check") if is_any_checked else ("nobody",)
    names = sorted(figure.name for figure in declared if figure.needs not in spared)
    return replace(found, reasons={**found.reasons, **dict.fromkeys(names, reason)})


def _without_personal_figures(found: Findings, columns: list[Figure]) -> Findings:
    """The findings less any judgement of a person, since a position is many people."""
    personal = [column.name for column in columns if column.is_personal]
    return replace(
        found,
        raters={name: values for name, values in found.raters.items() if name not in personal},
        reasons={**found.reasons, **dict.fromkeys(personal, _POSITIONS)},
    )


def _reasons_for_blanks(
    found: Findings,
    raters: dict[str, NDArray[Any]],
    summary: dict[str, Any],
    columns: list[Figure],
    tables: set[str],
) -> dict[str, str]:
    """The reasons for what is in fact blank: `NO_PARTNER` if only raters without one lack it."""
    # Only NaN differs from itself.
    is_blank = {name: own for name, v in raters.items() if (own := v != v).any()}
    met = np.greater(found.raters["shared"], 0)
    unknown = {name for name, value in summary.items() if pd.isna(value)} | tables
    needs = ("partner",) if (_is_checked(found) & ~met).any() else ("partner", "check")
    only_alone = {
        column.name
        for column in columns
        if column.name in is_blank and column.needs in needs
        if met.any() and not is_blank[column.name][met].any()
    }
    return {
        name: NO_PARTNER if name in only_alone - unknown else reason
        for name, reason in found.reasons.items()
        if name in unknown or name in is_blank
    }
