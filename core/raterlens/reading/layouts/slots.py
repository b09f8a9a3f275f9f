"""Several reads in a row, each with a column that names its rater: Rater 1, Score 1, Rater 2..."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from raterlens.choices import ColumnRole
from raterlens.errors import InputError, QuestionError
from raterlens.reading.headers import Role, meanings
from raterlens.reading.layouts.blocks import KEY_OF_NO_CRITERION, Layout, Unused, sparse_blocks
from raterlens.reading.layouts.criteria import sift_grouped
from raterlens.reading.layouts.roles import Roles, guess_roles, response_of
from raterlens.reading.layouts.sheet import Sheet
from raterlens.reading.names import (
    ADJUDICATION,
    RESOLVED,
    Mark,
    mark_in,
    plain,
    without_score_word,
)
from raterlens.reading.read_types import third_read
from raterlens.reading.table import Column, filled
from raterlens.reading.times import with_clock
from raterlens.reading.wording import listed

_IDENTIFYING = ("id", "name", "code", "number", "no", "initials", "email", "by")
_OWN_ROLES = (Role.TIME, Role.TEAM, Role.READ_TYPE)


@dataclass
class Slot:
    read: str
    rater: Column
    roles: Roles = field(default_factory=dict)
    scores: dict[str, Column] = field(default_factory=dict)
    """By what their headers say apart from the read: a criterion, or nothing."""


def find_slots(sheet: Sheet) -> tuple[list[Slot], Unused]:
    """No slots, unless two reads each have a rater and a score."""
    for marks in (_marks_by_repetition, _marks_by_name, _marks_by_statement):
        slots = _slots(sheet, marks(sheet))
        said = set(sheet.said_to_be("score"))
        unused = sift_grouped([slot.scores for slot in slots], said)
        for slot in slots:
            slot.scores = {k: c for k, c in slot.scores.items() if c not in unused}
        slots = [slot for slot in slots if slot.scores]
        raters = {slot.rater for slot in slots}
        if len(slots) > 1 and raters >= set(sheet.said_to_be("rater")):
            return slots, unused
    return [], {}


def reads_in_a_row(sheet: Sheet, slots: list[Slot], unused: Unused) -> Layout:
    _match_criteria(slots)
    own = [c for s in slots for c in (s.rater, *s.roles.values(), *s.scores.values())]
    rest = [c for c in sheet.free if c not in own and c not in unused]
    said: dict[Column, ColumnRole] = {
        c: role for c, role in sheet.said.items() if c not in own and role != "rater"
    }
    shared = guess_roles(rest, said, without=(Role.RATER, Role.SCORE))
    shared[Role.RESPONSE], remarks = response_of(shared, rest, sheet.table, numbered=True)
    _refuse_lists_side_by_side(sheet, shared[Role.RESPONSE])
    spare = [c for c in sheet.scored(sheet.without([*own, *unused])) if c not in shared.values()]
    unused |= dict.fromkeys(spare, "it belongs to no read whose rater is named")
    kinds = _read_types(slots, remarks)
    reads = [_read(sheet, slot, kinds[slot.read], shared) for slot in slots]
    if len(slots[0].scores) > 1 and Role.TRUE_SCORE in shared:
        unused[shared.pop(Role.TRUE_SCORE)] = KEY_OF_NO_CRITERION
    if len(slots[0].scores) > 1 and Role.CRITERION in shared:
        shared.setdefault(Role.TASK, shared.pop(Role.CRITERION))
    return Layout("reads in a row", sparse_blocks(reads, shared), unused, remarks)


def _refuse_lists_side_by_side(sheet: Sheet, response: Column) -> None:
    """Each list has its own responses, so a row is not one response's reads."""
    names = {column.name for column in sheet.table.columns}
    for column in sheet.free:
        if column is not response and _repeated_name(column, names) == response.name:
            theirs, own = column.text[column.codes], response.text[response.codes]
            if ((theirs != own) & (theirs != "")).any():
                raise InputError(
                    f'Two columns named "{response.name}" hold different responses in one row. '
                    "If these are lists side by side, put one under the other."
                )


def _read(sheet: Sheet, slot: Slot, kind: str, shared: Roles) -> list[Roles]:
    typed = {} if Role.READ_TYPE in shared and slot.read.isdecimal() else {Role.READ_TYPE: kind}
    roles = {role: sheet.constant(text) for role, text in typed.items()}
    roles |= slot.roles | {Role.RATER: slot.rater}
    return [
        roles | {Role.SCORE: column} | ({Role.CRITERION: sheet.constant(name)} if name else {})
        for name, column in slot.scores.items()
    ]


def _read_types(slots: list[Slot], remarks: list[str]) -> dict[str, str]:
    numbered = {s.read: list(s.scores.values()) for s in slots if s.read.isdecimal()}
    kinds = {s.read: "" if s.read in numbered else s.read for s in slots}
    kinds |= {"1": "first", "2": "second"}
    if set(numbered) == {"1", "2", "3"}:
        kinds["3"], notes = third_read(numbered["1"], numbered["2"], numbered["3"])
        remarks += notes
    return kinds


def _match_criteria(slots: list[Slot]) -> None:
    """Every read must score the same things, or the numbers in the headers are not reads."""
    if all(len(slot.scores) == 1 for slot in slots):
        names = {plain(name) for slot in slots for name in slot.scores}
        if len(names - {""}) <= 1:
            for slot in slots:
                slot.scores = {"": next(iter(slot.scores.values()))}
    first = {plain(name) for name in slots[0].scores}
    for slot in slots[1:]:
        names = {plain(name) for name in slot.scores}
        if not slot.read.isdecimal():
            slot.scores = {k: c for k, c in slot.scores.items() if plain(k) in first}
        elif not (names <= first or first <= names):
            found = [column.name for s in (slots[0], slot) for column in s.scores.values()]
            raise QuestionError(
                f"It is not clear which rater gave which of {listed(found)}. "
                'Name them like "Rater 1 Content" and "Rater 2 Content".',
                "columns",
                found,
            )
    slots[:] = [slot for slot in slots if slot.scores]


def _slots(sheet: Sheet, marks: dict[Column, Mark]) -> list[Slot]:
    by_read: dict[str, dict[Column, Mark]] = defaultdict(dict)
    for column, mark in marks.items():
        by_read[mark.read][column] = mark
    slots = [slot for read, own in by_read.items() if (slot := _slot(sheet, read, own))]
    for slot in slots:
        # "Adjudicator" beside a "Final score" that only adjudicated responses have.
        if slot.read == ADJUDICATION and not slot.scores:
            final = _scores(sheet, by_read[RESOLVED])
            if final and (filled(list(final.values())) == filled([slot.rater])).all():
                slot.scores = final
    return sorted(slots, key=lambda slot: (not slot.read.isdecimal(), slot.read.zfill(4)))


def _slot(sheet: Sheet, read: str, marks: dict[Column, Mark]) -> Slot | None:
    ranks = {c: rank for c, m in marks.items() if (rank := _as_rater(sheet, c, m)) is not None}
    if not ranks:
        return None
    slot = Slot(read, min(ranks, key=ranks.__getitem__))
    others = {c: m for c, m in marks.items() if c is not slot.rater and ranks.get(c, 2) >= 2}
    for role in _OWN_ROLES:
        found = [
            column
            for column, mark in others.items()
            if (sheet.said[column] == role if column in sheet.said else role in meanings(mark.rest))
        ]
        if found:
            slot.roles[role] = with_clock(found) if role == Role.TIME else found[0]
            others = {column: mark for column, mark in others.items() if column not in found}
    slot.scores = _scores(sheet, others)
    return slot


def _scores(sheet: Sheet, marks: dict[Column, Mark]) -> dict[str, Column]:
    possible = [c for c in marks if sheet.said.get(c, "score") == "score"]
    named = [c for c in possible if not marks[c].rest or Role.SCORE in meanings(marks[c].rest)]
    found = set(sheet.scored(sheet.without([]))) if possible else set()
    scores: dict[str, Column] = {}
    for column in (c for c in possible if c in found or (c in named and marks[c].rest)):
        name = without_score_word(marks[column].rest)
        scores[marks[column].rest if name in scores else name] = column
    return scores


def _as_rater(sheet: Sheet, column: Column, mark: Mark) -> float | None:
    """How surely the column names the read's rater, lowest first. From 2, it may hold scores."""
    if column in sheet.said:
        return -1 if sheet.said[column] == "rater" else None
    rest = plain(mark.rest)
    if mark.who and rest in _IDENTIFYING:
        return _IDENTIFYING.index(rest) / 10
    if Role.RATER in meanings(mark.rest):
        return 1
    person = Role.RATER in meanings(mark.who) or mark.who.endswith(("or", "er"))
    if rest or not (person or (mark.who and mark.read.isdecimal())):
        return None
    return 2 if person else 3


def _marks_by_name(sheet: Sheet) -> dict[Column, Mark]:
    usable = [c for c in sheet.table.columns if sheet.said.get(c) != "ignore"]
    marks = {column: mark for column in usable if (mark := mark_in(column.name))}
    if not any(mark.who or Role.RATER in meanings(mark.rest) for mark in marks.values()):
        return marks if len(sheet.said_to_be("rater")) > 1 else {}
    if any(m.read == "1" and _as_rater(sheet, c, m) is not None for c, m in marks.items()):
        return marks
    # In "Marker, Mark, Second marker, Second mark" the first read has no number.
    later = {plain(without_score_word(mark.rest)) for mark in marks.values()}
    return marks | {
        column: Mark("1", "", column.name, "")
        for column in usable
        if column not in marks
        and (Role.RATER in meanings(column.name) or plain(without_score_word(column.name)) in later)
    }


def _marks_by_repetition(sheet: Sheet) -> dict[Column, Mark]:
    """In "Rater, Score, Rater, Score", the second "Score" belongs to the second "Rater"."""
    names = {column.name for column in sheet.table.columns}
    bases = {c: _repeated_name(c, names) for c in sheet.table.columns}
    counts, seen = Counter(bases.values()), Counter[str]()
    if len(counts) == len(bases):
        return {}
    marks = {}
    for column, base in bases.items():
        seen[base] += 1
        if counts[base] > 1:
            marks[column] = Mark(str(seen[base]), "", base, "")
        elif (mark := mark_in(base)) and (mark.who or Role.RATER in meanings(mark.rest)):
            marks[column] = mark
    return _numbered_in_order(sheet, marks)


def _numbered_in_order(sheet: Sheet, marks: dict[Column, Mark]) -> dict[Column, Mark]:
    """A last "Score" may be the adjudicator's: each repeat takes its read from its rater."""
    raters = [m for c, m in marks.items() if _as_rater(sheet, c, m) is not None]
    reads = dict(enumerate(dict.fromkeys(mark.read for mark in raters), 1))
    return {
        column: mark if mark.text else replace(mark, read=reads.get(int(mark.read), ""))
        for column, mark in marks.items()
    }


def _repeated_name(column: Column, names: set[str]) -> str:
    """pandas reads a second "Score" as "Score.1"."""
    mangled = re.fullmatch(r"(.+)\.\d+", column.name)
    return column.twin_of or (mangled[1] if mangled and mangled[1] in names else column.name)


def _marks_by_statement(sheet: Sheet) -> dict[Column, Mark]:
    """Where the names say nothing, the stated raters and scores pair up in their order."""
    raters, scores = sheet.said_to_be("rater"), sheet.said_to_be("score")
    if len(raters) < 2 or len(scores) != len(raters):
        return {}
    pairs = zip(raters, scores, strict=True)
    reads = {column: str(read) for read, pair in enumerate(pairs, 1) for column in pair}
    return {column: Mark(read, "", "score", "") for column, read in reads.items()}
