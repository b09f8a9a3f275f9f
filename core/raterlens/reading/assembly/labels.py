"""Identifiers to facets whose codes do not depend on the order of the rows."""

import re

import numpy as np
import pandas as pd

from raterlens.arrays import Ints, compact
from raterlens.ratings import Facet
from raterlens.reading.table import Column
from raterlens.reading.wording import listed


def to_facet(column: Column, blank: str = "", natural: bool = True) -> Facet:
    """In natural order R2 comes before R10. Without it, only plain numbers sort by size."""
    values = column.values
    counting = values.dtype.kind in "iu" and values.is_monotonic_increasing and values[0] >= 0
    if counting and values.is_unique:
        return Facet(column.codes, column.text)
    text = _without_decimals(column.text)
    codes, names = (text.where(~column.blanks, blank) if blank else text).factorize()
    labels = pd.Index(names)
    order = _natural_order(labels) if natural else _quick_order(labels)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return Facet(rank[codes][column.codes], labels[order])


def respelled(column: Column) -> Column:
    """Words that differ only in case or spacing, all in their commonest spelling."""
    if column.values.dtype.kind != "O" or (plain := _plain(column.text)).is_unique:
        return column
    spellings = pd.DataFrame({"plain": plain, "text": column.text, "count": column.counts})
    ranked = spellings.sort_values(["count", "text"], ascending=False)
    usual = ranked.groupby("plain")["text"].transform("first").sort_index()
    return Column(column.name, column.codes, pd.Index(usual.array))


def lookalike_notes(facet: Facet, noun: str) -> list[str]:
    """Identifiers are never merged, since "aB3" and "Ab3" may be two people."""
    plain = _plain(facet.labels)
    if len(plain.unique()) == len(plain):  # is_unique would make a Python string of each.
        return []
    alike = plain.duplicated(keep=False)
    names = listed(facet.labels[alike][plain[alike].argsort()])
    return [f"These {noun} differ only in case or spacing, and count as different: {names}."]


def used_only(facet: Facet, ratings: Ints) -> Facet:
    """The facet for these ratings, without the labels that they leave unused."""
    codes = facet.codes[ratings]
    if np.bincount(codes, minlength=facet.size).all():
        return Facet(codes, facet.labels)
    used, codes = compact(codes)
    return Facet(codes, facet.labels[used])


def _without_decimals(text: pd.Index) -> pd.Index:
    """An export of a float column writes every identifier like 7.0."""
    whole = r"(\d+\.0)?"
    floats = text[:3].str.fullmatch(whole).all() and text.str.fullmatch(whole).all()
    return text.str.removesuffix(".0") if floats else text


def _plain(text: pd.Index) -> pd.Index:
    return text.str.lower().str.replace(" ", "").str.removesuffix(".")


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
