"""The steps from a table's cells to `Ratings`, in their order."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from raterlens.frames import blank
from raterlens.numerics.arrays import Bools, Ints, compact, repeated
from raterlens.plan import Plan
from raterlens.ratings import Ratings, ReadType
from raterlens.reading.apply.administrations import administration_notes
from raterlens.reading.apply.blocks import stated_roles
from raterlens.reading.apply.cells import Cells
from raterlens.reading.apply.keys import Key
from raterlens.reading.apply.labels import name_notes, to_facet
from raterlens.reading.apply.ledger import Ledger
from raterlens.reading.apply.read_types import THIRD
from raterlens.reading.apply.repeats import settle_repeats, standing_codes
from raterlens.reading.apply.scores import (
    Entries,
    condition_codes,
    keyed_codes,
    read_keys,
    read_scores,
    rulings,
)
from raterlens.reading.apply.subgroups import groups_of
from raterlens.reading.apply.training import set_occasions, training_reads
from raterlens.reading.scales.scoring import Scoring
from raterlens.reading.table import Column, Table, combined, together
from raterlens.reading.times import read_times
from raterlens.wording import counted, quoted

_HEADINGS = pd.Index(["column", "role"])


def apply(
    cells: Cells, plan: Plan, key: Table | None = None, entries: Entries | None = None
) -> Ratings:
    """The ratings that the plan makes of the cells, with an account of all that it sets aside."""
    ledger, entries, scoring = cells.ledger(plan), entries or Entries.of(cells), Scoring.of(plan)
    cells = _with_namesakes(cells, ledger) if plan.repeats == "namesakes" else cells
    columns, facets, occasion = cells.columns, cells.facets, _occasions(cells)
    if plan.repeats == "rereads":
        occasion = combined(occasion, repeat_numbers(cells, ledger.kept))
    kind, notes = cells.read_types
    third = ReadType.ADJUDICATION if plan.third_reads == "adjudication" else ReadType.UNSTATED
    kind = np.where(kind == THIRD, third, kind) if kind.any() else kind
    time, zone, on_times = (
        read_times(columns["time"], plan.day_first) if "time" in columns else (None, None, [])
    )
    ledger.notes += notes + on_times + administration_notes(cells.table, time)
    scores = read_scores(entries, unrounded(cells, plan), plan, ledger)
    ledger.require_some()
    keys = read_keys(columns["true_score"], scores, scoring) if "true_score" in columns else None
    if key is not None:
        headers = {role: columns[role].name for role in facets if role in columns}
        keys, notes = Key(key, facets, headers, scoring).true_scores(scores, ledger.kept, keys)
        ledger.notes += notes
    is_keyed = np.zeros_like(ledger.kept) if keys is None else ~np.isnan(keys)
    coded = standing_codes(cells, occasion, time, scores, is_keyed, ledger)
    ledger.require_some()
    order, reading = settle_repeats(cells, occasion, time, is_keyed, ledger)
    training = blank()
    if (apart := cells.is_training[order]).any():
        rows = np.append(
            order[apart], np.flatnonzero(coded & scores.surely_coded & cells.is_training)
        )
        training = training_reads(cells, rows, np.where(coded, np.nan, scores.score), keys, time)
        order, reading = order[~apart], reading[~apart]
        what = (
            f"{counted(int(apart.sum()), 'rating')} of {' and '.join(sorted({*training['kind']}))}"
        )
        ledger.notes.append(f"Kept {what} sets apart from every live figure.")
    independent = kind <= ReadType.SECOND
    ledger.notes += _notes(cells, plan, int(independent[order[reading > 0]].sum()))
    used, scale = compact(scores.scale[order])
    response, task, criterion, rater = (
        own[order].compacted() if own.is_named else own[: len(order)] for own in facets.values()
    )
    traits = [c for c, role in stated_roles(cells.table, plan).items() if role == "subgroup"]
    subgroups = {trait.name: groups_of(trait, order, response, ledger) for trait in traits}
    in_use = cells.table.named.keys() - {column.name for column in cells.unused + traits}
    team = columns.get("team")
    return Ratings(
        response=response,
        task=task,
        criterion=criterion,
        rater=rater,
        score=scores.score[order],
        scale=scale,
        scales=tuple(scores.scales[i] for i in used) or tuple(scores.scales),
        read_type=kind[order].astype(np.intp) if kind.any() else repeated(0, len(order)),
        reading=reading,
        team=to_facet(team[order], "(no team)").compacted() if team else None,
        time=None if time is None else time[order],
        zone=zone,
        true_score=keys[order] if keys is not None and is_keyed[order].any() else None,
        notes=tuple(ledger.notes),
        columns=_roles(cells.table, plan),
        set_aside=ledger.to_frame(in_use),
        unfit=ledger.unfit,
        conditions=condition_codes(cells, time, coded & independent, ledger.kept & independent),
        rulings=rulings(cells, time, kind, coded, ledger.kept),
        keyed_codes=keyed_codes(cells, time, scores.coded & independent, is_keyed),
        training=training,
        layout=plan.layout or "",
        plan=plan,
        subgroups=subgroups,
    )


def unrounded(cells: Cells, plan: Plan) -> Bools:
    """Resolved scores and those of engines, which need not be on a point of the scale."""
    rater, resolved = cells.facets["rater"], cells.read_types[0] == ReadType.RESOLVED
    return resolved | rater.labels.isin(plan.engines)[rater.codes] if plan.engines else resolved


def repeat_numbers(cells: Cells, kept: Bools) -> Ints:
    """For each rating, how many live rows further up have the same case and occasion."""
    case, kept = combined(cells.case, _occasions(cells)), kept & ~cells.is_training
    numbers = np.zeros(len(kept), dtype=np.intp)
    numbers[kept] = pd.Series(case[kept]).groupby(case[kept]).cumcount()
    return numbers


def _with_namesakes(cells: Cells, ledger: Ledger) -> Cells:
    """The cells with each repeat as of another response: "Sam Lee (2)"."""
    names, by_rater = cells.columns["response"], pd.Series(repeat_numbers(cells, ledger.kept))
    # A row is one pupil's, even where a rater left the first of that name blank.
    number = by_rater.groupby(combined(ledger.rows(), names.codes)).transform("max").to_numpy()
    endings = pd.Index(["", *(f"({n + 2})" for n in range(number.max()))], dtype="str")
    response = replace(together([names, Column("", number, endings)]), name=names.name)
    return replace(cells, columns=cells.columns | {"response": response})


def _occasions(cells: Cells) -> Ints:
    """Ratings on different occasions never replace each other. Independent reads come first."""
    kind = cells.read_types[0]
    parts = [np.where(kind == THIRD, ReadType.ADJUDICATION, kind * (kind > ReadType.SECOND))]
    if cells.is_training.any():
        parts.append(set_occasions(cells))
    if "reading" in cells.columns:
        parts.append(to_facet(cells.columns["reading"]).codes)
    return combined(*parts)


def _notes(cells: Cells, plan: Plan, rereads: int) -> Iterator[str]:
    if rereads:
        repeats = counted(rereads, "repeat")
        yield f"Kept {repeats} by the same rater, marked as re-reads or validity papers."
    for role in ("rater", "response"):
        if cells.columns[role].values.dtype.kind == "O":
            yield from name_notes(cells.facets[role].labels, role)
    planned = {cells.table.find(name): name for name, _ in plan.columns}
    if new := [c.name for c in cells.unused if c not in planned and c.counts.any()]:
        yield f"The plan does not name these columns, so they are not used: {quoted(new)}."
    if absent := [n for n, role in plan.columns if role != "ignore" and not cells.table.find(n)]:
        yield f"The plan names columns that this source lacks: {quoted(absent)}."


def _roles(table: Table, plan: Plan) -> pd.DataFrame:
    shown = {"ignore": "not used"}
    shown |= {"score": "criterion score"} if plan.layout == "column per criterion" else {}
    roles = {table.find(name): shown.get(role, role) for name, role in plan.columns}
    rows = [(column.name, roles.get(column, "not used")) for column in table.columns]
    return pd.DataFrame(rows, columns=_HEADINGS)
