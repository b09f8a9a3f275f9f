"""Which layout a table has: where its raters and its responses are named."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from raterlens.errors import InputError, QuestionError
from raterlens.reading.headers import Role, words
from raterlens.reading.layouts.blocks import Layout
from raterlens.reading.layouts.dittos import Dittos
from raterlens.reading.layouts.origins import with_origin
from raterlens.reading.layouts.parallel import are_on_different_scales, sift_parallel_names
from raterlens.reading.layouts.per_criterion import one_rater_a_row
from raterlens.reading.layouts.roles import (
    Roles,
    circumstances,
    guess_roles,
    label_column,
    missing,
    response_of,
)
from raterlens.reading.layouts.sheet import Sheet
from raterlens.reading.layouts.slots import find_slots, reads_in_a_row
from raterlens.reading.layouts.wide import header_kind, wide_layout
from raterlens.reading.names import is_batch, kind_of, kind_of_name
from raterlens.reading.table import Column
from raterlens.reading.wording import listed

_ACROSS = {"column per rater": Role.RATER, "row per rater": Role.RESPONSE}
_PLAIN_RATERS = re.compile(r"rater|marker|scorer|reader|judge|grader|examiner|annotator|coder|by")


def guess_layout(sheet: Sheet) -> tuple[Sheet, Layout]:
    """The layout, and the sheet that it is of: this one, unless names had to be filled down."""
    sheet.require_stated_columns()
    sheet, layout = _filled_down(sheet) or (sheet, _layout(sheet))
    used = {c.name for c in sheet.table.columns if layout.role_of(c) != "ignore"}
    for column in sheet.free if layout.name != "reads in a row" else ():
        if column.twin_of in used:
            raise InputError(f'Two columns are named "{column.twin_of}". Rename or remove one.')
    return sheet, with_origin(sheet, layout)


def _filled_down(sheet: Sheet) -> tuple[Sheet, Layout] | None:
    with suppress(InputError):
        if (dittos := Dittos.of(sheet)) and dittos.fit(layout := _layout(dittos.sheet)):
            return dittos.sheet, layout
    return None


def _layout(sheet: Sheet) -> Layout:
    stated = sheet.choices.layout
    if stated in (None, "reads in a row"):
        slots, unused = find_slots(sheet)
        if slots:
            return reads_in_a_row(sheet, slots, unused)
    if stated == "reads in a row" or len(sheet.said_to_be("rater")) > 1:
        raise QuestionError(
            "Several reads in a row each need a column for the rater and one for the score, "
            'named like "Rater 1" and "Score 1", or given those roles.',
            "columns",
        )
    roles = guess_roles(sheet.free, sheet.said)
    if stated in _ACROSS:
        return _wide(sheet, roles, _ACROSS[stated])
    if stated == "sheet per rater":
        return _sheet_per_rater(sheet, roles)
    if stated is None and (across := _misnamed(sheet, roles)):
        return _wide(sheet, roles, across)
    if stated is None and Role.RATER not in roles:
        return _without_rater(sheet, roles)
    if stated is None and Role.RESPONSE not in roles:
        return _without_response(sheet, roles)
    return _long(sheet, roles)


def _long(sheet: Sheet, roles: Roles) -> Layout:
    if Role.RATER not in roles:
        if sheet.origin is None:
            raise missing(Role.RATER, sheet.table)
        return _sheet_per_rater(sheet, roles)
    response, remarks = response_of(roles, sheet.free, sheet.table)
    roles = roles | {Role.RESPONSE: response}
    # A column of unknown name is trusted only if raters meet on it, and none comes back to it.
    if remarks and not _share_repeated(roles, Role.RATER, Role.RESPONSE) < min(
        0.1, _share_repeated(roles, Role.RESPONSE)
    ):
        raise missing(Role.RESPONSE, sheet.table)
    layout = one_rater_a_row(sheet, roles)
    name = "sheet per rater" if roles[Role.RATER] is sheet.origin else layout.name
    return replace(layout, name=name, remarks=remarks + layout.remarks)


def _sheet_per_rater(sheet: Sheet, roles: Roles) -> Layout:
    if sheet.origin is None:
        raise QuestionError("A sheet per rater needs two or more sheets or files.", "layout")
    layout = _long(sheet, roles | {Role.RATER: sheet.origin})
    remark = f"Each sheet or file is read as one rater: {listed(sheet.origins)}."
    return replace(layout, remarks=[remark, *layout.remarks])


def _wide(sheet: Sheet, roles: Roles, across: Role) -> Layout:
    """The rows name the other of rater and response."""
    down = Role.RESPONSE if across == Role.RATER else Role.RATER
    kept: Roles = {r: c for r, c in roles.items() if r not in (across, Role.SCORE)}
    if across == Role.RATER and Role.TEAM in kept and kept[Role.TEAM] not in sheet.said:
        del kept[Role.TEAM]
    remarks: list[str] = []
    if down not in kept:
        other = roles.get(across)
        free = [c for c in sheet.free if c not in kept.values()]
        if other is not None and other not in sheet.scored([other]):
            kept[down] = other
        elif down == Role.RATER and (labels := label_column(free)):
            kept[down] = labels
        elif down == Role.RATER:
            raise missing(down, sheet.table)
        else:
            kept[down], remarks = response_of(kept, free, sheet.table, numbered=True)
    layout = wide_layout(sheet, kept, _scored(sheet, kept), across)
    return replace(layout, remarks=remarks + layout.remarks)


def _scored(sheet: Sheet, roles: Roles) -> list[Column]:
    taken = [column for role, column in roles.items() if role != Role.SCORE]
    return sheet.scored(sheet.without(taken))


def _judged(sheet: Sheet, roles: Roles) -> list[Column]:
    """The columns of scores whose names do not rule them out."""
    columns = _scored(sheet, roles)
    unused = sift_parallel_names(columns, set(sheet.said))
    return [column for column in columns if column not in unused]


def _share_repeated(roles: Roles, *wanted: Role) -> float:
    """The share of rows that repeat an earlier one in these roles, task and criterion."""
    wanted += (Role.TASK, Role.CRITERION, Role.READING)
    cases = circumstances({r: c for r, c in roles.items() if r in wanted}, Role.RATER, Role.READING)
    return float(1 - (cases.max() + 1) / len(cases))


def _misnamed(sheet: Sheet, roles: Roles) -> Role | None:
    """What the headers name, where a column only seems to hold the raters or the responses."""
    rater, response = roles.get(Role.RATER), roles.get(Role.RESPONSE)
    if rater is None or response is None or len(sheet.without(list(roles.values()))) == 0:
        return None
    if np.count_nonzero(response.counts) < 0.3 * len(sheet.table) and Role.SCORE in roles:
        return None
    if _share_repeated(roles, Role.RESPONSE) > 0.05:
        return None
    columns = _judged(sheet, roles)
    kind = header_kind(sheet, columns) if columns else None
    # The "ID" of a form's export numbers its submissions.
    if kind == Role.RESPONSE and _is_bare_id(response) and response not in sheet.said:
        return Role.RESPONSE
    if rater in sheet.said or not columns or (Role.SCORE in roles and len(columns) < 2):
        return None
    if kind == Role.RATER and not re.match("score|mark|rating", columns[0].name.casefold()):
        return Role.RATER
    # "Teacher" may be the student's teacher, or one of the raters' columns.
    vague = kind is None and not _PLAIN_RATERS.search(rater.name.casefold())
    if vague and (len(columns) > 1 or sheet.scored([rater])):
        raise _raters_or_criteria(columns, f'and "{rater.name}" names the rater')
    return None


def _without_rater(sheet: Sheet, roles: Roles) -> Layout:
    labels = roles.get(Role.RESPONSE) or label_column(_unclaimed(sheet, roles))
    known = roles | ({Role.RESPONSE: labels} if labels else {})
    columns = _judged(sheet, known)
    kind = header_kind(sheet, columns)
    if sheet.origin is not None and _sheets_are_raters(sheet, known, columns, kind):
        return _sheet_per_rater(sheet, roles)
    if len(columns) < 2:
        raise missing(Role.RATER, sheet.table)
    if labels is None:
        if kind != Role.RATER:
            raise missing(Role.RATER, sheet.table)
        return _wide(sheet, roles, Role.RATER)
    if kind != Role.RATER and _names_unknown_raters(sheet, known):
        raise missing(Role.RATER, sheet.table)
    vague = labels not in sheet.said and (Role.RESPONSE not in roles or _is_bare_id(labels))
    if vague and _orientation(labels, columns, kind) == Role.RESPONSE:
        return _wide(sheet, roles | {Role.RATER: labels}, Role.RESPONSE)
    if kind not in (None, Role.RATER):
        raise _raters_or_criteria(columns, "and a column names the rater")
    layout = _wide(sheet, roles, Role.RATER)
    return layout if kind or sheet.choices.positions else _assumed_raters(sheet, layout)


def _assumed_raters(sheet: Sheet, layout: Layout) -> Layout:
    """Unknown headers are nearly always people's names, unless the cells speak against that."""
    columns = [block.roles[Role.SCORE] for block in layout.blocks]
    unused = [column for column in sheet.free if layout.role_of(column) == "ignore"]
    if rater := next(filter(_lists_raters, unused), None):
        raise _raters_or_criteria(columns, f'and "{rater.name}" names the rater')
    if are_on_different_scales(columns):
        raise _raters_or_criteria(columns, "(their ranges differ) and a column names the rater")
    remark = "If those headers are criteria instead, the table needs a column for the rater."
    return replace(layout, remarks=[*layout.remarks, remark])


def _lists_raters(column: Column) -> bool:
    """A few names such as "R01" or an e-mail address, each in several rows."""
    names = column.text[column.counts > 0]
    return len(names) <= int(column.counts.sum()) / 2 and kind_of(names[:50].tolist()) == Role.RATER


def _is_bare_id(column: Column) -> bool:
    return words(column.name) == ("id",)


def _unclaimed(sheet: Sheet, roles: Roles) -> list[Column]:
    return [column for column in sheet.free if column not in roles.values()]


def _names_unknown_raters(sheet: Sheet, roles: Roles) -> bool:
    """Responses that take several rows each were rated by someone whom the rows name."""
    apart = {} if sheet.origin is None else {Role.READING: sheet.origin}
    return _share_repeated(roles | apart, Role.RESPONSE) > 0.25


def _sheets_are_raters(
    sheet: Sheet, roles: Roles, columns: list[Column], kind: Role | None
) -> bool:
    origins = kind_of(sheet.origins)
    if sheet.origin in sheet.said or Role.RESPONSE not in roles or kind == Role.RATER:
        return False
    if origins == Role.RATER:
        return True
    if origins is not None or all(map(is_batch, sheet.origins)):
        return False
    if len(columns) < 2 or kind is not None:
        return True
    if _share_repeated(roles, Role.RESPONSE) == 0:
        return False
    raise QuestionError(
        f"The raters may be the sheets or files ({listed(sheet.origins, 4)}) or the columns "
        f'({listed((c.name for c in columns), 4)}). Choose the layout "sheet per rater" or '
        '"column per rater".',
        "layout",
        ["sheet per rater", "column per rater"],
    )


def _orientation(labels: Column, columns: list[Column], kind: Role | None) -> Role:
    """What the headers name, where the first column's header does not say what the rows are."""
    texts = labels.text[labels.counts > 0][:50].tolist()
    rows = kind_of(texts)
    if kind == Role.RATER or (rows == Role.RESPONSE and kind != Role.RESPONSE):
        return Role.RATER
    if kind == Role.RESPONSE or (rows == Role.RATER and kind != Role.CRITERION):
        return Role.RESPONSE
    # People have names, and responses have numbers or outnumber them.
    named = not any(re.search(r"\d", column.name) for column in columns)
    numbered = all(re.search(r"\d", text) for text in texts)
    if kind is not None or (named and (numbered or len(labels.codes) > 3 * len(columns))):
        return Role.RATER
    raise QuestionError(
        f"The raters may be the columns ({listed((c.name for c in columns), 4)}) or the rows "
        f'({listed(texts, 4)}). Choose the layout "column per rater" or "row per rater".',
        "layout",
        list(_ACROSS),
    )


def _without_response(sheet: Sheet, roles: Roles) -> Layout:
    columns = _judged(sheet, roles)
    kind, once = header_kind(sheet, columns), _share_repeated(roles, Role.RATER) < 0.34
    if kind == Role.RATER and _holds_a_raters_scores(sheet, roles):
        return _wide(sheet, roles, Role.RATER)
    if len(columns) > 1 and (kind == Role.RESPONSE or (once and kind in (None, Role.TASK))):
        return _wide(sheet, roles, Role.RESPONSE)
    if sheet.origin is not None and kind_of(sheet.origins) == Role.RESPONSE:
        return _long(sheet, roles | {Role.RESPONSE: sheet.origin})
    return _long(sheet, roles)


def _holds_a_raters_scores(sheet: Sheet, roles: Roles) -> bool:
    rater = roles[Role.RATER]
    return rater not in sheet.said and kind_of_name(rater.name) == Role.RATER


def _raters_or_criteria(columns: list[Column], condition: str) -> QuestionError:
    return QuestionError(
        f"The columns {listed((c.name for c in columns), 6)} may be raters or criteria. "
        'If they are raters, choose the layout "column per rater". If they are criteria '
        f'{condition}, give that column the role "rater".',
        "layout",
        ["column per rater", "column per criterion"],
    )
