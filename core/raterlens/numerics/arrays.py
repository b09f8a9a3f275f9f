"""Array types, and the few array steps that every statistic shares."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


@lru_cache(typed=True)
def repeated(value: float, length: int) -> NDArray[Any]:
    """A read-only array of one value, which takes no memory."""
    return np.broadcast_to(value, length)


def taken(values: NDArray[Any], rows: Bools | Ints | slice) -> NDArray[Any]:
    """`values[rows]`. Where they are `repeated` and the rows are numbers, that takes no memory."""
    if any(values.strides) or isinstance(rows, slice) or rows.dtype == bool or not len(values):
        return values[rows]
    return repeated(values[0], len(rows))


def per_row(values: list[float], codes: Ints) -> Floats:
    """`values[codes]`, taking no memory if there is only one value."""
    return repeated(float(values[0]), len(codes)) if len(values) == 1 else np.array(values)[codes]


def sum_by(codes: Ints, values: NDArray[Any] | None, size: int) -> Floats:
    """Total of `values` for each code; with no values, how often each code occurs."""
    if size == 1 and not any(codes.strides) and not codes[:1].any():
        # One code, `repeated`: counting would first have to write it out.
        return np.array([len(codes) if values is None else values.sum()], dtype=float)
    return np.bincount(codes, values, size).astype(float, copy=False)


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Quotient, or NaN where the denominator is not positive."""
    divisor = np.asarray(denominator, dtype=float)
    return np.asarray(numerator / np.where(divisor > 0, divisor, np.nan))


def mean_by(codes: Ints, values: NDArray[Any], size: int, weights: Floats | None = None) -> Floats:
    """Mean of `values` for each code; NaN for a code that does not occur."""
    weighted = values if weights is None else weights * values
    return ratio(sum_by(codes, weighted, size), sum_by(codes, weights, size))


def known_mean_by(codes: Ints, values: Floats, size: int) -> Floats:
    """`mean_by`, passing over NaN."""
    return mean_by(codes, np.nan_to_num(values), size, np.isfinite(values) * 1.0)


def median_by(codes: Ints, values: Floats, size: int) -> Floats:
    """Median for each code, passing over NaN. Meant for a value per rater, not per rating."""
    count = np.bincount(codes, np.isfinite(values), size).astype(np.intp)
    every = np.bincount(codes, minlength=size)
    ordered, first = np.append(values[np.lexsort((values, codes))], np.nan), every.cumsum() - every
    middle = (ordered[first + (count - 1).clip(0) // 2] + ordered[first + count // 2]) / 2
    return np.where(count > 0, middle, np.nan)


def compact(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct non-negative keys in order, and each key's position among them."""
    span = int(keys.max(initial=-1)) + 1
    if span == 1:
        return np.zeros(1, dtype=np.intp), keys
    # A lookup table beats sorting unless the keys are far sparser than the rows.
    if span > 8 * len(keys) + 1024:
        return np.unique(keys, return_inverse=True)
    present = np.zeros(span, dtype=bool)
    present[keys] = True
    distinct = np.flatnonzero(present)
    if len(distinct) == span:
        return distinct, keys
    position = np.empty(span, dtype=np.intp)
    position[distinct] = np.arange(len(distinct))
    return distinct, position.take(keys)
