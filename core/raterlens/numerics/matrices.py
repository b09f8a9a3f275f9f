"""Matrices of who met whom: dense where they are small or full, and sparse otherwise."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from raterlens.numerics.arrays import Floats, Ints, compact, sum_by
from raterlens.numerics.groups import Groups, pairs_among

Matrix = Any
"""A dense or a sparse array. Only what the two have in common may be asked of it."""

_FEW_ENTRIES = 20_000
"""Arithmetic on this many takes less time than scipy needs to set up a sparse result."""
_MOST_DENSE_MEMBERS = 700
_LONG_ROW = 8
"""Listing the pairs of a row this long costs more than multiplying matrices."""


def _is_sparse(matrix: Matrix) -> bool:
    return not isinstance(matrix, np.ndarray)


def is_better_dense(matrix: sparse.csr_array) -> bool:
    """Whether the matrix is so small or so full that its zeros are not worth skipping."""
    return matrix.shape[0] * matrix.shape[1] <= max(_FEW_ENTRIES, 8 * matrix.nnz)


def packed(matrix: Matrix) -> Matrix:
    """The matrix, made dense if that is quicker to multiply."""
    return matrix.toarray() if _is_sparse(matrix) and is_better_dense(matrix) else matrix


def dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if _is_sparse(matrix) else matrix


def from_sorted(
    row: Ints, column: Ints, values: Floats, shape: tuple[int, int]
) -> sparse.csr_array:
    """The matrix of these entries, whose rows are in order. It spares scipy's conversion."""
    return sparse.csr_array((values, column, np.searchsorted(row, np.arange(shape[0] + 1))), shape)


def scaled_rows(matrix: Matrix, scale: Floats) -> Matrix:
    """The dense or row-compressed matrix with each row multiplied by its entry of `scale`."""
    if not _is_sparse(matrix):
        return matrix * scale[:, None]
    data = matrix.data * np.repeat(scale, np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def scaled(matrix: Matrix, rows: Floats, columns: Floats) -> Matrix:
    """`scaled_rows`, with each column multiplied by its own factor too."""
    result = scaled_rows(matrix, rows)
    if _is_sparse(result):
        result.data *= columns.take(result.indices)
    else:
        result *= columns
    return result


def plus_diagonal(matrix: Matrix, diagonal: Floats | float) -> Matrix:
    """The square matrix with this added to its diagonal. A dense one is overwritten."""
    if _is_sparse(matrix):
        return matrix + sparse.diags_array(np.ones(matrix.shape[0]) * diagonal).tocsr()
    matrix.flat[:: len(matrix) + 1] += diagonal
    return matrix


def lesser(first: Matrix, second: Matrix) -> Matrix:
    """The lesser of two matrices, entry by entry."""
    if _is_sparse(first) and _is_sparse(second):
        return first.minimum(second)
    return np.minimum(dense(first), dense(second))


def above_diagonal(matrix: Matrix) -> tuple[Ints, Ints, Floats]:
    """The row, column and value of each entry above the diagonal that is not 0, in row order."""
    if _is_sparse(matrix):
        upper = sparse.triu(matrix, 1, format="csr").sorted_indices().tocoo()
        return upper.row.astype(np.intp), upper.col.astype(np.intp), upper.data
    place = np.flatnonzero(np.triu(matrix != 0, 1))
    return *np.divmod(place, len(matrix)), matrix.take(place)


def joined(blocks: Sequence[Sequence[Matrix]]) -> Matrix:
    """One square matrix from rows of blocks; dense if those on its diagonal are."""
    if any(_is_sparse(row[place]) for place, row in enumerate(blocks)):
        return sparse.block_array([list(map(sparse.csr_array, r)) for r in blocks], format="csr")
    ends = np.cumsum([0, *(block.shape[1] for block in blocks[0])])
    whole = np.empty((ends[-1], ends[-1]))
    for row, first, last in zip(blocks, ends, ends[1:], strict=False):
        np.concatenate([dense(block) for block in row], axis=1, out=whole[first:last])
    return whole


class Links:
    """Symmetric matrices over fixed links, each between two members. Links may repeat."""

    def __init__(self, first: Ints, second: Ints, members: int) -> None:
        self._keys, self._members = first * members + second, members

    @cached_property
    def _pattern(self) -> tuple[Ints, Ints, Ints]:
        """Each link's entry, then the entries' columns and where each row of them starts."""
        keys, entry = compact(self._keys)
        bounds = np.searchsorted(keys, np.arange(self._members + 1) * self._members)
        return entry, keys % self._members, bounds

    def matrix(self, weights: Floats, diagonal: Floats | float) -> Matrix:
        """The matrix with each link's weight added on both sides of this diagonal."""
        shape = self._members, self._members
        half: Matrix
        if self._members <= _MOST_DENSE_MEMBERS:
            half = sum_by(self._keys, weights, self._members**2).reshape(shape)
        else:
            entry, columns, bounds = self._pattern
            half = sparse.csr_array((sum_by(entry, weights, len(columns)), columns, bounds), shape)
        return plus_diagonal(half + half.T, diagonal)


class Gram:
    """X' W X for any diagonal W: weighted counts of who met whom.

    X is `groups.incidence(column, columns, values)`.
    """

    def __init__(
        self, groups: Groups, column: Ints, columns: int, values: Floats | None = None
    ) -> None:
        self._groups, self._column, self._columns = groups, column, columns
        self._row, first, second = _pairs_in_short_rows(groups.starts, groups.sizes)
        self._links = Links(column.take(first), column.take(second), columns)
        self._products = 1.0 if values is None else values.take(first) * values.take(second)
        self._squares = 1.0 if values is None else values**2
        self._is_long, self._long = groups.sizes >= _LONG_ROW, None
        if self._is_long.any():
            self._long = packed(groups.incidence(column, columns, values)[self._is_long])
            self._squares = self._squares * ~self._is_long.take(groups.index)

    @classmethod
    def of(cls, rows: sparse.csr_array) -> "Gram":
        """The same for an X that is already a matrix."""
        bounds, column = (
            codes.astype(np.intp, copy=False) for codes in (rows.indptr, rows.indices)
        )
        groups = Groups(np.arange(rows.shape[0]).repeat(np.diff(bounds)), bounds[:-1])
        return cls(groups, column, rows.shape[1], rows.data)

    def __call__(self, weights: Floats) -> Matrix:
        on_diagonal = weights.take(self._groups.index) * self._squares
        diagonal = sum_by(self._column, on_diagonal, self._columns)
        short = self._links.matrix(weights.take(self._row) * self._products, diagonal)
        if self._long is None:
            return short
        return short + self._long.T @ scaled_rows(self._long, weights[self._is_long])


def _pairs_in_short_rows(starts: Ints, sizes: Ints) -> list[Ints]:
    """For each two entries of one short row: the row, and the position of each entry."""
    found: list[tuple[Ints, ...]] = [(np.zeros(0, dtype=np.intp),) * 3]
    for size in range(2, min(sizes.max(initial=0) + 1, _LONG_ROW)):
        row = np.flatnonzero(sizes == size)
        start = starts.take(row)
        found += [(row, start + i, start + j) for i, j in zip(*pairs_among(size), strict=True)]
    return [np.concatenate(parts) for parts in zip(*found, strict=True)]
