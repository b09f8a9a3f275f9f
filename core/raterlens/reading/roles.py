"""Which column plays which role, from its name and, where that is unclear, its cells."""

from dataclasses import replace

import numpy as np

from raterlens.arrays import Ints, compact
from raterlens.errors import InputError
from raterlens.ratings import MOST_CATEGORIES
from raterlens.reading.headers import Role, meanings, words
from raterlens.reading.read_types import names_read_types
from raterlens.reading.table import Column, Table, combined
from raterlens.reading.times import with_clock
from raterlens.reading.wording import listed

Roles = dict[Role, Column]

_EXAMPLES = {
    Role.RATER: '"rater", "marker" or "judge"',
    Role.RESPONSE: '"response", "essay" or "student"',
    Role.SCORE: '"score" or "mark", or give each criterion a column of scores',
}


def guess_roles(table: Table, said: dict[Column, str]) -> Roles:
    roles: Roles = {Role(r): c for c, r in said.items() if r not in ("ignore", "score")}
    table = replace(table, columns=tuple(c for c in table.columns if c not in said))
    judged = _criteria_named_like_roles(table)
    for role in (Role.RATER, Role.RESPONSE, *list(Role)[2:]):
        if role in roles:
            continue
        free = [c for c in _candidates(table, role) if c not in (*roles.values(), *judged)]
        if role == Role.RESPONSE and free:
            roles |= _response_and_task(free, table)
        elif role == Role.TIME and free:
            roles[role] = with_clock(free)
        elif free:
            roles.setdefault(role, free[0])
        elif role in (Role.RATER, Role.RESPONSE):
            raise missing(role, table)
    return roles


def missing(role: Role, table: Table) -> InputError:
    return InputError(
        f"No {role} column was found among {listed((c.name for c in table.columns), 30)}. "
        f"Name one {_EXAMPLES[role]}."
    )


def circumstances(roles: Roles, *more: Role) -> Ints:
    """A code for each row's response, task and criterion, and for `more` roles."""
    wanted = (Role.RESPONSE, Role.TASK, Role.CRITERION, *more)
    return compact(combined(*(roles[role].identities for role in wanted if role in roles)))[1]


def is_fixed_by(column: Column, groups: Ints) -> bool:
    """Whether the rows of each group all have the same cell."""
    example = np.empty(int(groups.max()) + 1, dtype=np.intp)
    example[groups] = column.identities
    return bool((example[groups] == column.identities).all())


def _candidates(table: Table, role: Role) -> list[Column]:
    named = [c for c in table.columns if role in meanings(c.name)]
    if role == Role.READ_TYPE:
        named = [c for c in named if _is_plainly_read_type(c.name) or names_read_types(c)]
    filled = [c for c in named if not c.blanks.any() or c.counts.any()]
    return sorted(filled, key=lambda column: meanings(column.name)[role])


def _criteria_named_like_roles(table: Table) -> list[Column]:
    """A rubric may score "Task" or "Performance". Unlike on a task, raters differ on those."""
    responses = _candidates(table, Role.RESPONSE)
    if not responses or _candidates(table, Role.SCORE):
        return []
    response = max(responses, key=lambda column: np.count_nonzero(column.counts))
    suspects = [
        column
        for column in table.columns
        if meanings(column.name).keys() & {Role.RESPONSE, Role.TASK, Role.CRITERION}
        and column is not response
        and len(words(column.name)) == 1
        and np.count_nonzero(column.counts) <= MOST_CATEGORIES
        and column.counts[np.isnan(column.numbers)].sum() < len(table) / 10
    ]
    return [
        column
        for column in suspects
        if _share_alone(combined(response.identities, column.identities))
        > _share_alone(response.identities) + 0.15
        and not any(_has_repeats(response, rater) for rater in _candidates(table, Role.RATER)[:1])
    ]


def _share_alone(keys: Ints) -> float:
    return float(np.count_nonzero(np.bincount(compact(keys)[1]) == 1) / len(keys))


def _has_repeats(response: Column, rater: Column) -> bool:
    return _share_alone(combined(response.identities, rater.identities)) < 0.95


def _is_plainly_read_type(name: str) -> bool:
    return "".join(words(name)) in ("readtype", "readingtype")


def _is_prose(column: Column) -> bool:
    """The essay itself, rather than its name."""
    return column.values.dtype.kind == "O" and bool(np.mean(column.text[:100].str.count(" ")) > 5)


def _response_and_task(candidates: list[Column], table: Table) -> Roles:
    """Given "Student" and an "Essay" that is 1 or 2, a response is one student's essay."""
    first, *others = [c for c in candidates if not _is_prose(c)] or candidates
    # "ID" and "item" may number the rows or the criteria, so they are only a last resort.
    others = [c for c in others if words(c.name)[0] not in ("id", "item", "text", "answer")]
    if not others:
        return {Role.RESPONSE: first}
    coarse, fine = sorted((first, others[0]), key=lambda c: np.count_nonzero(c.counts))
    if is_fixed_by(others[0], first.identities) or np.count_nonzero(fine.counts) == len(table):
        return {Role.RESPONSE: first}
    if is_fixed_by(coarse, fine.identities) or _candidates(table, Role.TASK):
        return {Role.RESPONSE: fine}
    return {Role.RESPONSE: fine, Role.TASK: coarse}
