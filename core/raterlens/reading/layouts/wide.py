"""Tables whose headers name the raters (a column per rater) or the responses (a row per rater)."""

from collections import defaultdict

import numpy as np

from raterlens.errors import QuestionError
from raterlens.reading.headers import Role
from raterlens.reading.layouts.blocks import KEY_OF_NO_CRITERION, Layout, Unused, sparse_blocks
from raterlens.reading.layouts.compound import bare, split
from raterlens.reading.layouts.criteria import sift_grouped
from raterlens.reading.layouts.parallel import sift_parallel, sift_parallel_names
from raterlens.reading.layouts.roles import Roles, missing
from raterlens.reading.layouts.sheet import Sheet
from raterlens.reading.names import is_position, kind_of, mark_in
from raterlens.reading.read_types import third_read
from raterlens.reading.table import Column
from raterlens.reading.wording import listed

Reads = dict[str, dict[str, Column]]
"""For each rater or response in the headers, its columns by criterion ("" if it has one)."""


def wide_layout(sheet: Sheet, roles: Roles, columns: list[Column], across: Role) -> Layout:
    """`across` is what the headers of `columns` name: the raters or the responses."""
    reads, unused = _reads(sheet, columns, across)
    if not reads:
        raise missing(Role.SCORE, sheet.table)
    roles = dict(roles)
    spare = sheet.without([*roles.values(), *columns])
    unused |= {c: "most of its cells are not scores" for c in spare if np.isfinite(c.numbers).any()}
    parts = list(dict.fromkeys(part for read in reads.values() for part in read if part))
    within = Role.TASK if kind_of(parts) in (Role.TASK, Role.RESPONSE) else Role.CRITERION
    if parts and within in roles:
        within = Role.CRITERION if within == Role.TASK else Role.TASK
    if parts and within in roles:
        raise QuestionError(
            f"The headers name {listed(parts)}, but the task and the criterion have columns of "
            "their own. Leave one of those columns out.",
            "columns",
        )
    if parts and Role.TRUE_SCORE in roles:
        unused[roles.pop(Role.TRUE_SCORE)] = KEY_OF_NO_CRITERION
    remarks = _remarks(sheet, list(reads), across)
    kinds = _third_read(reads, remarks) if across == Role.RATER else {}
    blocks = [
        [
            {across: sheet.constant(name), Role.SCORE: column}
            | ({within: sheet.constant(part)} if part else {})
            | ({Role.READ_TYPE: sheet.constant(kinds[name])} if name in kinds else {})
            for part, column in read.items()
        ]
        for name, read in reads.items()
    ]
    if across == Role.RATER:
        return Layout("column per rater", sparse_blocks(blocks, roles), unused, remarks)
    return Layout("row per rater", sparse_blocks(blocks, roles), unused, remarks)


def header_kind(sheet: Sheet, columns: list[Column]) -> Role | None:
    """What the headers seem to name. Of two things at once, the one that is no criterion."""
    unused = sift_parallel_names(columns, set(sheet.said))
    names = [column.name for column in columns if column not in unused]
    if parts := split(names):
        kinds = {kind_of(part) for part in parts}
        if kinds == {Role.TASK, Role.CRITERION}:
            return Role.CRITERION
        return next((kind for kind in (Role.RATER, Role.RESPONSE) if kind in kinds), None)
    return kind_of(bare(names))


def _reads(sheet: Sheet, columns: list[Column], across: Role) -> tuple[Reads, Unused]:
    said = set(sheet.said)
    unused = sift_parallel_names(columns, said)
    columns = [column for column in columns if column not in unused]
    reads: Reads = defaultdict(dict)
    if parts := split([column.name for column in columns]):
        for column, name, part in zip(columns, *_ordered(sheet, parts, across), strict=True):
            reads[name][part] = column
        unused |= sift_grouped(list(reads.values()), said)
        kept = {n: {p: c for p, c in read.items() if c not in unused} for n, read in reads.items()}
        return {name: read for name, read in kept.items() if read}, unused
    unused |= sift_parallel(columns, said, across)
    columns = [column for column in columns if column not in unused]
    names = bare([column.name for column in columns])
    return {name: {"": column} for name, column in zip(names, columns, strict=True)}, unused


def _ordered(
    sheet: Sheet, parts: tuple[list[str], list[str]], across: Role
) -> tuple[list[str], list[str]]:
    """First the part that names the rater or response, then the criterion."""
    left, right = (kind_of(part) for part in parts)
    if left != right and (left == across or (left is None and right != across)):
        return parts
    if left != right and right in (across, None):
        return parts[1], parts[0]
    if sheet.choices.layout is not None:
        return parts
    first, second = (listed(dict.fromkeys(part), 4) for part in parts)
    layout = "column per rater" if across == Role.RATER else "row per rater"
    raise QuestionError(
        f"Each header joins one of {first} to one of {second}, and it is not clear which are the "
        f'{across}s. If they come first, choose the layout "{layout}"; if not, turn the headers '
        "round.",
        "layout",
        [layout],
    )


def _remarks(sheet: Sheet, names: list[str], across: Role) -> list[str]:
    if across == Role.RATER and sheet.choices.positions:
        return []
    remarks = [f"The headers are read as the names of {across}s: {listed(names)}."]
    if across == Role.RATER and all(map(is_position, names)):
        remarks.append(
            f"Each of {listed(names)} is taken to be one person. If they are only positions, "
            'filled by different people, read the file with the option "positions": '
            "the pool's figures stand, and nobody is judged."
        )
    return remarks


def _third_read(reads: Reads, remarks: list[str]) -> dict[str, str]:
    marks = {mark.read: name for name in reads if is_position(name) and (mark := mark_in(name))}
    if len(reads) != 3 or set(marks) != {"1", "2", "3"}:
        return {}
    kind, notes = third_read(*(list(reads[marks[read]].values()) for read in "123"))
    remarks += notes if kind else []
    return {marks["3"]: kind} if kind else {}
