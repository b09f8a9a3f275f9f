"""Several sheets or files as one table, with a column that says where each row is from."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from raterlens.choices import Choices
from raterlens.errors import QuestionError
from raterlens.reading.headers import Role
from raterlens.reading.layouts.compound import bare
from raterlens.reading.layouts.exports import tidied
from raterlens.reading.layouts.parallel import sift_parallel_names
from raterlens.reading.layouts.roles import guess_roles, label_column
from raterlens.reading.layouts.sheet import ORIGIN, Sheet
from raterlens.reading.layouts.slots import find_slots
from raterlens.reading.names import plain
from raterlens.reading.table import Column, Table, stack
from raterlens.reading.wording import listed

_ASIDE = re.compile(
    r"\b(summary|overview|totals?|averages?|means?|stats|statistics|pivot|read ?me|about|cover"
    r"|instructions?|notes|legend|codebook|rubric|roster|template|example|key)\b"
)
_KEYS = (Role.RESPONSE, Role.RATER, Role.CRITERION)


@dataclass(frozen=True, eq=False)
class _Part:
    table: Table
    keys: dict[str, Column]
    """Its columns, by their role or else their name, so that "Marker" lines up with "Rater"."""
    shape: frozenset[str]
    scores: frozenset[str]

    @classmethod
    def of(cls, table: Table, choices: Choices) -> Self:
        sheet = Sheet.of(table, choices)
        if find_slots(sheet)[0]:
            named = {plain(column.name) or column.name: column for column in table.columns}
            return cls(table, named, frozenset({*_KEYS[:2], "reads"}), frozenset(["reads"]))
        roles = guess_roles(sheet.free, sheet.said)
        free = [column for column in sheet.free if column not in roles.values()]
        if Role.RESPONSE not in roles and (labels := label_column(free)):
            roles[Role.RESPONSE] = labels
        scored = sheet.scored(sheet.without(list(roles.values())))
        unused = sift_parallel_names(scored, set(sheet.said))
        scores = [column for column in scored if column not in unused]
        if len(scores) == 1 and plain(scores[0].name) == plain(table.origin):
            roles.setdefault(Role.SCORE, scores[0])
        scores += [roles[Role.SCORE]] if Role.SCORE in roles else []
        keys = _keys(table, {column: f"role {role}" for role, column in roles.items()})
        held = frozenset(key for key, column in keys.items() if column in scores)
        return cls(table, keys, frozenset(role for role in _KEYS if role in roles), held)

    @property
    def is_whole(self) -> bool:
        return self.shape >= set(_KEYS[:2])


def joined(tables: list[Table], choices: Choices) -> Table:
    """Sheets that hold no ratings, such as a cover or a list of raters, are left out and noted."""
    tables = [tidied(table) for table in tables]
    if len(tables) == 1:
        return tables[0]
    parts = [_Part.of(table, choices) for table in tables]
    chosen = _chosen(parts, insisted=bool(choices.sheets))
    table = chosen[0].table if len(chosen) == 1 else _stacked(chosen)
    if left := [part.table.origin for part in parts if part not in chosen]:
        note = f"Not read, as they do not hold ratings like the rest: {listed(left)}."
        return replace(table, notes=(note, *table.notes))
    return table


def _keys(table: Table, roles: dict[Column, str]) -> dict[str, Column]:
    folded = Counter(column.name.casefold() for column in table.columns)
    return {
        roles.get(c, c.name.casefold() if folded[c.name.casefold()] == 1 else c.name): c
        for c in table.columns
    }


def _chosen(parts: list[_Part], insisted: bool) -> list[_Part]:
    rated = [part for part in parts if part.scores and part.shape]
    if not insisted:
        origins = {part.table.origin.casefold() for part in parts}
        headers = Counter(frozenset(part.keys) for part in rated)
        digests = [p for p in rated if _is_digest(p, origins, headers[frozenset(p.keys)] > 1)]
        rated = [part for part in rated if part not in digests] or rated
    if not rated:
        return [max(parts, key=lambda part: len(part.table))]
    main = max(rated, key=lambda part: (part.is_whole, _rows_like(part, rated)))
    chosen = _linked(main, rated, insisted)
    # A sheet that a rater has yet to fill in is read too, so that its rows are accounted for.
    chosen += [
        p for p in parts if p not in rated and set(p.keys) == set(main.keys) and not p.scores
    ]
    rivals = [p for p in rated if p not in chosen and (insisted or _is_rival(p, main))]
    if rivals:
        raise QuestionError(
            f"{listed(p.table.origin for p in chosen)} and {listed(p.table.origin for p in rivals)}"
            " seem to hold ratings, but under different columns. Choose what to read with sheets, "
            "or give them the same headers.",
            "sheets",
            [part.table.origin for part in parts],
        )
    return [part for part in parts if part in chosen]


def _is_digest(part: _Part, origins: set[str], alike: bool) -> bool:
    """A summary, or a sheet that sets the other sheets side by side."""
    name = part.table.origin.casefold()
    aside = _ASIDE.fullmatch(plain(name)) or (not alike and _ASIDE.search(plain(name)))
    return bool(aside) or len(part.scores & (origins - {name})) > 1


def _rows_like(part: _Part, parts: list[_Part]) -> int:
    return sum(len(p.table) for p in parts if p.shape == part.shape and p.scores & part.scores)


def _linked(main: _Part, parts: list[_Part], insisted: bool) -> list[_Part]:
    """Those with the same keys, and a column of scores in common unless rows name the rater."""
    alike = [part for part in parts if part.shape == main.shape]
    single = f"role {Role.SCORE}"
    if insisted or main.is_whole:
        return [p for p in alike if (p.scores == {single}) == (main.scores == {single})]
    scores = main.scores
    while (wider := scores.union(*(p.scores for p in alike if p.scores & scores))) != scores:
        scores = wider
    return [part for part in alike if part.scores & scores]


def _is_rival(part: _Part, main: _Part) -> bool:
    return part.is_whole or bool(part.scores & main.scores) or len(part.scores) > 1 > main.is_whole


def _stacked(parts: list[_Part]) -> Table:
    tables = [part.table for part in parts]
    columns = []
    for key in dict.fromkeys(key for part in parts for key in part.keys):
        names = [part.keys[key].name for part in parts if key in part.keys]
        name = "score" if key == f"role {Role.SCORE}" and len(set(names)) > 1 else names[0]
        cells = [part.keys.get(key) or Column.constant("", len(part.table)) for part in parts]
        columns.append(replace(stack(cells), name=name))
    codes = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    origin = Column(ORIGIN, codes, pd.Index(bare([table.origin for table in tables])))
    notes = tuple(dict.fromkeys(note for table in tables for note in table.notes))
    return Table((origin, *columns), np.concatenate([table.lines for table in tables]), notes)
