"""Which ratings are compared with which, and which raters that brings together."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from raterlens.errors import InputError
from raterlens.numerics.arrays import Bools, Floats, Ints, compact, sum_by
from raterlens.numerics.groups import Groups
from raterlens.numerics.matrices import Gram, above_diagonal, lesser
from raterlens.ratings import Facet, Ratings, ReadType
from raterlens.settings import Match

_MOST_FOR_A_TABLE = 1000


def independent_reads(
    ratings: Ratings,
    ignore: tuple[str, ...] = (),
    with_engines: bool = False,
    with_keyed: bool = False,
) -> Ratings:
    """The ratings that can be compared between peers, with the ignored facets merged."""
    is_peer = with_engines | ~ratings.is_engine
    blind = ratings.take((ratings.read_type <= ReadType.SECOND) & is_peer[ratings.rater.codes])
    if blind.reading.any():
        readings = Groups.of(blind.response.codes, blind.item, blind.rater.codes)
        blind = blind.take(readings.starts)
    blind = _merge(blind, ignore)
    if blind.true_score is not None and not with_keyed:
        operational = blind.take(np.isnan(blind.true_score))
        if Meetings(operational).is_shared.any():
            return operational
    return blind


def _merge(ratings: Ratings, ignore: tuple[str, ...]) -> Ratings:
    if not ignore:
        return ratings
    unnamed: dict[str, Any] = dict.fromkeys(ignore, Facet.unnamed(len(ratings)))
    merged = replace(ratings, **unnamed)
    if len(compact(merged.item * len(merged.scales) + merged.scale)[0]) > merged.items:
        raise InputError(
            f"The {' and '.join(ignore)} cannot be ignored: that would compare scores "
            "given on different scales."
        )
    return merged.take(np.lexsort((merged.rater.codes, merged.item, merged.response.codes)))


@dataclass(frozen=True, eq=False)
class Meetings:
    """Ratings gathered into cells: one response, task and criterion each."""

    ratings: Ratings
    match: Match = "scores"

    @property
    def rater(self) -> Ints:
        return self.ratings.rater.codes

    @property
    def raters(self) -> int:
        return self.ratings.rater.size

    @cached_property
    def cells(self) -> Groups:
        return Groups.of(self.ratings.response.codes, self.ratings.item)

    @cached_property
    def responses(self) -> Groups:
        return self.cells if self.ratings.items == 1 else Groups.of(self.ratings.response.codes)

    @cached_property
    def papers(self) -> Groups:
        ratings = self.ratings
        if ratings.criterion.size == 1:
            return self.cells
        if ratings.task.size == 1:
            return self.responses
        return Groups.of(ratings.response.codes, ratings.task.codes)

    @cached_property
    def reads(self) -> tuple[Ints | None, Ints | slice, Groups]:
        """Each rating's read, a rating of each read, and the reads gathered into papers.

        The first is None where every rating is a read of its own.
        """
        if self.ratings.criterion.size == 1 and self.own is None:
            return None, slice(None), self.cells
        key = self.papers.index * self.raters + self.rater
        # The keys are nearly in order, which a stable sort is quick to exploit.
        order = np.argsort(key, kind="stable")
        reads = Groups.of(key.take(order))
        of_rating = np.empty_like(order)
        of_rating[order] = reads.index
        first = order.take(reads.starts)
        return of_rating, first, Groups.of(self.papers.index.take(first))

    def by_response(self, values: Floats, columns: int) -> sparse.csr_array:
        """Responses by raters, in this many columns: the totals of a value for each rating."""
        of_rating, first, papers = self.reads
        if of_rating is None or self.ratings.task.size > 1:
            return self.responses.summed(self.rater, columns, values)
        return papers.incidence(self.rater[first], columns, sum_by(of_rating, values, 0))

    @cached_property
    def read_together(self) -> Groups:
        """A response's ratings on one task, or on one criterion if each has its own readers."""
        cells, papers = self.cells, self.papers
        if papers is cells:
            return cells
        busiest_cell = np.maximum.reduceat(cells.sizes, cells.index.take(papers.starts))
        is_divided = self.reads[2].sizes > busiest_cell
        if not is_divided.any():
            return papers
        return Groups.of(papers.index, cells.index * is_divided[papers.index])

    @cached_property
    def own(self) -> Groups | None:
        """One rater's ratings in one cell, if there are ever two, as an ignored facet allows."""
        cell, rater = self.cells.index, self.rater
        has_two = ((cell[1:] == cell[:-1]) & (rater[1:] == rater[:-1])).any()
        return Groups.of(cell, rater) if has_two else None

    @cached_property
    def partners(self) -> Floats:
        """For each rating, how many ratings by other raters it is compared with."""
        own = 1.0 if self.own is None else self.own.sizes[self.own.index] * 1.0
        return self.cells.sizes.take(self.cells.index) - own

    @cached_property
    def is_shared(self) -> Bools:
        return self.partners > 0

    def partner_total(self, values: Floats) -> Floats:
        """For each rating, the total of `values` over the ratings it is compared with."""
        others = self.cells.others(values)
        return others if self.own is None else others - self.own.others(values)

    def beside(self, rater: int, partners: Ints | None = None) -> tuple[Ints, Ints, Floats]:
        """The rater's rows beside their partners', each of the rater's weighing 1 in all."""
        cells = self.cells
        mine = self.ratings.rater.rows_of(rater)
        sizes = cells.sizes[cells.index[mine]]
        own = np.repeat(mine, sizes)
        place = np.arange(len(own)) - np.repeat(sizes.cumsum() - sizes, sizes)
        other = cells.starts[cells.index[own]] + place
        keep = (
            self.rater[other] != rater if partners is None else np.isin(self.rater[other], partners)
        )
        position = compact(own[keep])[1]
        return own[keep], other[keep], 1 / np.bincount(position)[position]

    @cached_property
    def point(self) -> Ints:
        """Steps above the scale's lowest point or, on levels, the rater's. Equal points agree."""
        ratings = self.ratings
        if self.match == "levels":
            return closed_up(self.rater, ratings.on_scale)
        return ratings.point

    @cached_property
    def points(self) -> int:
        return int(self.point.max(initial=0)) + 1

    @cached_property
    def matches(self) -> Floats:
        """For each rating, how many of its partners gave the same point."""

        def alike(groups: Groups) -> Ints:
            key = compact(groups.index * self.points + self.point)[1]
            return np.bincount(key).take(key)

        return alike(self.cells) - (1.0 if self.own is None else alike(self.own) * 1.0)

    @cached_property
    def group(self) -> Ints:
        """A label per rater, equal for raters joined by a chain of shared responses."""
        return self.cells.linked(self.rater, self.raters)

    @cached_property
    def units(self) -> tuple[Ints, Ints, Ints]:
        """Each rating's unit (one rater on one item), then each unit's rater and item."""
        items = max(self.ratings.items, 1)
        keys, unit = compact(self.rater * items + self.ratings.item if items > 1 else self.rater)
        return unit, *np.divmod(keys, items)

    @property
    def shared(self) -> "Meetings":
        """Only the ratings that have a partner."""
        return self if self.is_shared.all() else self._shared

    @cached_property
    def _shared(self) -> "Meetings":
        shared = Meetings(self.ratings.take(self.is_shared), self.match)
        if self.match == "levels":
            # A rater's levels count from the lowest score they gave, shared or not.
            vars(shared)["point"] = self.point[self.is_shared]
        return shared

    @cached_property
    def read(self) -> sparse.csr_array:
        read = self.by_response(np.ones(len(self.rater)), self.raters)
        read.data[:] = 1
        return read

    @cached_property
    def shared_responses(self) -> Floats:
        """For each rater, the responses that someone else also scored."""
        return sum_by(self.shared.read.indices, None, self.raters)

    @cached_property
    def pairs(self) -> "Pairs":
        shared = self.shared
        met = Gram.of(shared.read)(np.ones(len(shared.responses)))
        if self.ratings.task.size > 1:
            # Two raters who scored different tasks of one response have not met on it.
            _, example, papers = shared.reads
            on_papers = Gram(papers, shared.rater[example], self.raters)
            met = lesser(met, on_papers(np.ones(len(papers))))
        return Pairs(*above_diagonal(met), self.raters)

    @property
    def pair_opportunities(self) -> Floats:
        rated = self.cells.incidence(self.rater, self.raters)
        return np.asarray((rated.T @ rated).tocsr()[self.pairs.first, self.pairs.second])


@dataclass(frozen=True, eq=False)
class Pairs:
    """The pairs of raters who scored a response in common, lower code first."""

    first: Ints
    second: Ints
    responses: Floats
    raters: int

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def _lookup(self) -> pd.Index | Ints:
        """A table of every possible pair where that is small, else a hash of those that met."""
        keys = self.first * self.raters + self.second
        if self.raters > _MOST_FOR_A_TABLE:
            return pd.Index(keys)
        table = np.full(self.raters**2, -1)
        table[keys] = np.arange(len(keys))
        return table

    def find(self, first: Ints, second: Ints) -> Ints:
        """Each pair's position; -1 for a rater with themself."""
        keys = (first * self.raters + second).ravel()
        if isinstance(self._lookup, pd.Index):
            return self._lookup.get_indexer(pd.Index(keys))
        return self._lookup.take(keys)


class PairTotals:
    """Running totals per pair, fed a block of groups at a time."""

    def __init__(self, pairs: Pairs, quantities: int) -> None:
        self._pairs = pairs
        # The spare last column takes what `find` marks with -1.
        self._totals = np.zeros((quantities, len(pairs) + 1))

    def add(self, first: Ints, second: Ints, *values: Floats | float) -> None:
        position = self._pairs.find(first, second)
        for total, value in zip(self._totals, values, strict=True):
            np.add.at(total, position, np.ravel(value).astype(float, copy=False))

    @property
    def totals(self) -> Floats:
        return self._totals[:, :-1]


def closed_up(owner: Ints, score: Floats) -> Ints:
    """Each score's rank among the distinct scores that its owner used."""
    value, values = pd.factorize(score, sort=True)
    used, position = compact(owner * len(values) + value)
    return (
        position - np.searchsorted(used, np.arange(owner.max(initial=0) + 1) * len(values))[owner]
    )


def group_sizes(group: Ints) -> Floats:
    """For each member, the size of its group."""
    return sum_by(group, None, 0)[group]


def number_groups(group: Ints, counted: Bools) -> Floats:
    """Groups numbered from 1, largest first; NaN for members who are not counted."""
    sizes = sum_by(group, counted, 0)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(counted, rank[group] + 1, np.nan)
