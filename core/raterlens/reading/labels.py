"""Identifiers to facets whose codes do not depend on the order of the rows."""

import re

import numpy as np
import pandas as pd

from raterlens.arrays import Ints, compact
from raterlens.ratings import Facet
from raterlens.reading.table import Column


def to_facet(column: Column, blank: str = "", natural: bool = True) -> Facet:
    """In natural order R2 comes before R10. Without it, only plain numbers sort by size."""
    values = column.values
    if values.dtype.kind in "iu" and values.is_monotonic_increasing and values.is_unique:
        if values[0] >= 0:
            return Facet(column.codes, column.text)
    codes, labels = (column.text.where(~column.blanks, blank) if blank else column.text).factorize()
    order = _natural_order(labels) if natural else _quick_order(labels)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return Facet(rank[codes][column.codes], labels[order])


def used_only(facet: Facet, ratings: Ints) -> Facet:
    """The facet for these ratings, without the labels that they leave unused."""
    codes = facet.codes[ratings]
    if np.bincount(codes, minlength=facet.size).all():
        return Facet(codes, facet.labels)
    used, codes = compact(codes)
    return Facet(codes, facet.labels[used])


def _natural_order(labels: pd.Index) -> Ints:
    keys = [
        (re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label)
        for label in labels.tolist()
    ]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp)


def _quick_order(labels: pd.Index) -> Ints:
    order = labels.argsort()
    # Words such as "Total" in a footer must not change how the numbers sort.
    length = np.where(labels.str.isdecimal(), labels.str.len(), np.inf)
    return order[np.argsort(length[order], kind="stable")]
