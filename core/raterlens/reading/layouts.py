"""How a table's columns make up ratings.

Every layout is a list of blocks. A block gives one rating for each row, by naming the column
(or the constant) that fills each role.
"""

import re
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from raterlens.choices import Choices, ColumnRole
from raterlens.choices import Layout as LayoutName
from raterlens.errors import InputError
from raterlens.reading.criteria import COMPUTED, is_overall, sift_criteria
from raterlens.reading.headers import Role, meanings, words
from raterlens.reading.roles import Roles, circumstances, guess_roles, missing
from raterlens.reading.scoring import Scoring
from raterlens.reading.table import Column, Table, stack

_KEY_WORDS = {"true", "key", "gold", "validity"}


@dataclass(frozen=True)
class Layout:
    blocks: list[Roles]
    unused: dict[Column, str] = field(default_factory=dict)
    """Why each column that might have passed for scores is not read."""

    @property
    def name(self) -> LayoutName:
        return "row per rating" if len(self.blocks) == 1 else "column per criterion"

    def column_role(self, column: Column) -> ColumnRole:
        role = self.role_of(column).removeprefix("criterion ")
        return cast("ColumnRole", "ignore" if role.startswith("not used") else role)

    def stacked(self) -> Roles:
        """A column for each role, with a cell for each rating: block after block."""
        rows = len(self.blocks[0][Role.SCORE].codes)
        blank = Column.constant("", rows)
        return {
            role: stack([block.get(role, blank) for block in self.blocks])
            for role in Role
            if any(role in block for block in self.blocks)
        }

    def notes(self) -> list[str]:
        notes = [f'The column "{c.name}" is not used: {why}.' for c, why in self.unused.items()]
        score = self.blocks[0][Role.SCORE]
        if len(self.blocks) == 1 and Role.SCORE not in meanings(score.name):
            notes.append(f'The column "{score.name}" is taken as the score.')
        return notes

    def role_of(self, column: Column) -> str:
        for block in self.blocks:
            for role, used in block.items():
                if column is used or (role == Role.TIME and column.name in used.name.split("\n")):
                    several = role == Role.SCORE and len(self.blocks) > 1
                    return "criterion score" if several else role.value
        return f"not used: {self.unused[column]}" if column in self.unused else "not used"


def guess_layout(table: Table, choices: Choices, stated: Scoring) -> Layout:
    named = {column.name: column for column in table.columns}
    if absent := [name for name, _ in choices.columns if name not in named]:
        raise InputError(f'A role is stated for "{absent[0]}", but no column has that name.')
    layout = _one_rater_a_row(table, {named[n]: role for n, role in choices.columns}, stated)
    for column in table.columns:
        if column.twin_of in {used.name for block in layout.blocks for used in block.values()}:
            raise InputError(f'Two columns are named "{column.twin_of}". Rename or remove one.')
    return layout


def _one_rater_a_row(table: Table, said: dict[Column, str], stated: Scoring) -> Layout:
    roles = guess_roles(table, said)
    if scores := [column for column, role in said.items() if role == "score"]:
        if len(scores) == 1:
            return Layout([roles | {Role.SCORE: scores[0]}])
        return _column_per_criterion(roles, scores, set(), {})
    if Role.SCORE in roles and Role.CRITERION in roles:
        return Layout([roles])
    score = roles.pop(Role.SCORE, None)
    if score is None and Role.READING in roles and _is_the_skill(roles):
        del roles[Role.READING]
    free = [column for column in table.columns if column not in (*roles.values(), *said)]
    if free == [score]:
        return Layout([roles | {Role.SCORE: free[0]}])
    keys = {column for column in free if _is_key(column, free)}
    criteria, unused = sift_criteria([c for c in free if c not in keys], roles, stated)
    if score is not None and not _yields_to(criteria, score, unused):
        beside = {c: f'"{score.name}" holds the scores' for c in criteria if c is not score}
        return Layout([roles | {Role.SCORE: score}], unused | beside)
    if not criteria:
        graded = _graded_in_words(free)
        raise stated.unordered(graded) if graded else missing(Role.SCORE, table)
    if len(criteria) == 1:
        return Layout([roles | {Role.SCORE: criteria[0]}], unused)
    return _column_per_criterion(roles, criteria, keys, unused)


def _column_per_criterion(
    roles: Roles, criteria: list[Column], keys: set[Column], unused: dict[Column, str]
) -> Layout:
    shared_key = roles.pop(Role.TRUE_SCORE, None)
    if Role.CRITERION in roles:
        roles.setdefault(Role.TASK, roles.pop(Role.CRITERION))
    overall = [column for column in criteria if is_overall(column)]
    blocks = []
    for column in criteria:
        name = Column.constant(column.name, len(column.codes))
        block = roles | {Role.SCORE: column, Role.CRITERION: name}
        if own := [key for key in keys if _subject(key) == _subject(column)]:
            block[Role.TRUE_SCORE] = own[0]
        elif shared_key is not None and overall == [column]:
            block[Role.TRUE_SCORE] = shared_key
        blocks.append(block)
    if shared_key is not None and len(overall) != 1:
        unused[shared_key] = f'it is not clear whose key it is; name it like "true {name.name}"'
    return Layout(blocks, unused)


def _yields_to(criteria: list[Column], score: Column, unused: dict[Column, str]) -> bool:
    """Whether the column named like a score is no more than one of several, or their total."""
    others = [column for column in criteria if column is not score]
    if unused.get(score) == COMPUTED:
        return True
    # "Score (Content)" beside "Score (Style)".
    if any(meanings(column.name) == meanings(score.name) for column in others):
        return True
    vague = not re.search("score|rating|mark", score.name.casefold())
    if score not in criteria:
        return vague and (len(others) > 1 or (bool(others) and score in unused))
    top = np.nanmax(score.numbers, initial=0)
    return len(others) > 1 and (
        vague or all(np.nanmax(c.numbers, initial=0) == top for c in others)
    )


def _is_the_skill(roles: Roles) -> bool:
    """Beside "Writing", "Reading" is a criterion, unless it tells a rater's re-reads apart."""
    column = roles[Role.READING]
    rows, cases = len(column.codes), circumstances(roles, Role.RATER).max() + 1
    varies = np.count_nonzero(column.counts) > 1
    return bool(words(column.name) == ("reading",) and varies and cases > 0.95 * rows)


def _subject(column: Column) -> set[str]:
    return set(words(column.name)) - _KEY_WORDS - {"score"}


def _is_key(column: Column, columns: list[Column]) -> bool:
    """Such as "true Content" beside "Content"."""
    return bool(_KEY_WORDS & set(words(column.name))) and any(
        _subject(other) == _subject(column) for other in columns if other is not column
    )


def _graded_in_words(columns: list[Column]) -> list[Column]:
    """Several columns that draw on the same few words."""
    few = [c for c in columns if 1 < np.count_nonzero(c.counts) <= 15 and not meanings(c.name)]
    grades = {column: set(column.text[column.counts > 0]) for column in few}
    return [a for a in few if any(len(grades[a] & grades[b]) > 1 for b in few if b is not a)]
