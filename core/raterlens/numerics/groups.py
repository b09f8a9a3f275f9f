"""Runs of adjacent rows that belong together, such as the ratings of one response."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from raterlens.numerics.arrays import Bools, Floats, Ints, compact, sum_by

_ROWS_PER_BLOCK = 4096
"""Small enough that a block's working arrays stay in the processor's cache."""
_EDGES_PER_NODE = 16


@dataclass(frozen=True, eq=False)
class Groups:
    index: Ints
    """Each row's group: 0, 1, 2, ... in row order."""
    starts: Ints
    """Each group's first row."""

    @classmethod
    def of(cls, *keys: Ints) -> Self:
        """The runs of rows: a new one starts wherever one of the keys changes."""
        opens = np.zeros(len(keys[0]), dtype=bool)
        opens[:1] = True
        for key in keys:
            if any(key.strides):  # a `repeated` key never changes
                opens[1:] |= key[1:] != key[:-1]
        index = opens.astype(np.intp)
        index[:1] = 0
        return cls(index.cumsum(out=index), np.flatnonzero(opens))

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def sizes(self) -> Ints:
        return np.concatenate([self.starts[1:], [len(self.index)]]) - self.starts

    @cached_property
    def _common_size(self) -> int:
        """The size of every group, or 0 if they differ. Equal runs are the rows of a table."""
        return int(self.sizes[0]) if len(self) and np.ptp(self.sizes) == 0 else 0

    def total(self, values: Floats | Ints | Bools) -> Floats:
        """Each group's total."""
        if self._common_size == 2:  # the usual design, and twice as quick as the product
            return np.add(values[::2], values[1::2], dtype=float)
        if self._common_size:
            return values.reshape(-1, self._common_size) @ np.ones(self._common_size)
        return sum_by(self.index, values, len(self))

    def mean(self, values: Floats) -> Floats:
        """Each group's mean."""
        return self.total(values) / self.sizes

    def others(self, values: Floats) -> Floats:
        """For each row, the total over the rest of its group."""
        totals = self.total(values).take(self.index)
        return np.subtract(totals, values, out=totals)

    def incidence(
        self, column: Ints, columns: int, values: Floats | None = None
    ) -> sparse.csr_array:
        """A groups-by-columns matrix holding each row's value, or 1, in that row's column."""
        data = np.ones(len(column)) if values is None else values
        bounds = np.concatenate([self.starts, [len(column)]])
        return sparse.csr_array((data, column, bounds), shape=(len(self), columns))

    def summed(self, column: Ints, columns: int, values: Floats | None = None) -> sparse.csr_array:
        """`incidence`, with one entry for each group and column."""
        matrix = self.incidence(column, columns, values)
        if matrix.has_canonical_format:
            return matrix
        matrix = matrix.copy()
        matrix.sum_duplicates()
        return matrix

    def blocks(self, rows: int = _ROWS_PER_BLOCK, smallest: int = 2) -> Iterator[Ints]:
        """Row numbers as (groups, size) arrays of about this many, covering each group once.

        Groups of fewer than `smallest` rows are left out.
        """
        for size in (np.flatnonzero(np.bincount(self.sizes)[smallest:]) + smallest).tolist():
            starts = self.starts[self.sizes == size]
            length = min(max(1, rows // size), len(starts))
            places = np.tile(np.arange(size), (length, 1))
            for first in range(0, len(starts), length):
                block = starts[first : first + length].repeat(size).reshape(-1, size)
                block += places[: len(block)]
                yield block

    def linked(self, member: Ints, members: int) -> Ints:
        """A label per member, equal where a chain of shared groups joins two members."""
        leader = member.take(self.starts).take(self.index)
        return components(leader, member, members)


@lru_cache(maxsize=1)
def pairs_among(size: int) -> tuple[Ints, ...]:
    """Both positions of every pair in a group. Blocks of one size come together, and share them."""
    return np.nonzero(np.arange(size)[:, None] < np.arange(size))


def components(first: Ints, second: Ints, nodes: int) -> Ints:
    """The connected component of each node, given the two ends of each edge."""
    # A sample of the edges joins nearly everything, and leaves few others that matter.
    stride = len(first) // (_EDGES_PER_NODE * nodes + 1) | 1
    label = _components(first[::stride], second[::stride], nodes)
    if stride == 1 or not label.any():
        return label
    first, second = label.take(first), label.take(second)
    apart = first != second
    return _components(first[apart], second[apart], nodes)[label] if apart.any() else label


def _components(first: Ints, second: Ints, nodes: int) -> Ints:
    edges = compact(np.concatenate([first * nodes + second, second * nodes + first]))[0]
    bounds = np.searchsorted(edges, np.arange(nodes + 1) * nodes)
    entries = np.ones(len(edges)), edges % nodes, bounds
    graph: Any = sparse.csr_array(entries, shape=(nodes, nodes))
    # Given both ways, the edges need no transposing, which would take longer than the search.
    return connected_components(graph, connection="strong")[1].astype(np.intp)
