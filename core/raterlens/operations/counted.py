"""The scores and condition codes that can bear on a final score, in runs of cells and papers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raterlens.final_rule import FinalRule
from raterlens.numerics.arrays import Bools, Floats, Ints
from raterlens.numerics.groups import Groups
from raterlens.ratings import Ratings, ReadType
from raterlens.verdicts.evidence import UNTIMED, times

BLIND = (ReadType.UNSTATED, ReadType.FIRST, ReadType.SECOND)
OVERRIDING = (ReadType.BACKREAD, ReadType.ADJUDICATION, ReadType.RESOLVED)
"""Each outranks those before it. A read of any other type gives no final score."""
_FACETS = ("response", "task", "criterion", "rater")


@dataclass(frozen=True, eq=False, repr=False)
class Counted:
    """An entry for each rating or code that counts, sorted as `Ratings` are.

    `rows` has the code of each facet, `score` (NaN for a condition code), `kind`, `time`, `scale`
    and `source`, which is the position among the ratings, or among `every_code` for a code.
    """

    ratings: Ratings
    rule: FinalRule
    labels: dict[str, pd.Index]
    """The ratings' names, then those that only a condition code has."""
    rows: pd.DataFrame

    @classmethod
    def of(cls, ratings: Ratings, rule: FinalRule) -> Self:
        """Those of all the ratings, whatever was selected, less validity papers and re-reads."""
        ratings = ratings.unselected
        labels = {name: _labels(ratings, name) for name in _FACETS}
        rows = _scores(ratings)
        if len(ratings.every_code):
            rows = _with_codes(rows, _codes(ratings, labels), labels["criterion"])
        weighs = weights_of(labels["criterion"], rule)[rows["criterion"]] > 0
        return cls(ratings, rule, labels, rows[weighs & ~_is_keyed(ratings, rows)])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.rows[column].to_numpy()

    def names(self, facet: str, rows: Ints) -> pd.Index:
        """The response, task, criterion or rater of these rows."""
        return self.labels[facet][self[facet][rows]]

    @cached_property
    def cells(self) -> Groups:
        return Groups.of(self["response"], self["task"], self["criterion"])

    @cached_property
    def papers(self) -> Groups:
        """Runs of cells."""
        return Groups.of(*(self[facet][self.cells.starts] for facet in ("response", "task")))

    @cached_property
    def paper(self) -> Ints:
        """Each row's paper."""
        return self.papers.index[self.cells.index]

    @cached_property
    def paper_rows(self) -> Ints:
        """Each paper's first row."""
        return self.cells.starts[self.papers.starts]

    @cached_property
    def weight(self) -> Floats:
        """Each cell's weight."""
        return weights_of(self.labels["criterion"], self.rule)[self["criterion"][self.cells.starts]]

    @cached_property
    def is_blind(self) -> Bools:
        return np.isin(self["kind"], BLIND)

    @cached_property
    def is_engine(self) -> Bools:
        return self.labels["rater"].isin(self.ratings.settings.read.engines or ())[self["rater"]]

    def of_scale(self, name: str) -> Floats:
        """Each cell's `low`, `high`, `span` or `step`."""
        values = np.array([getattr(scale, name) for scale in self.ratings.scales], dtype=float)
        return values[self["scale"][self.cells.starts]]


def weights_of(names: pd.Index, rule: FinalRule) -> Floats:
    """The weight of each task or criterion."""
    return pd.Series(dict(rule.weights), dtype=float).reindex(names).fillna(1).to_numpy()


def on_each_criterion(codes: pd.DataFrame, items: pd.DataFrame, unnamed: Any = "") -> pd.DataFrame:
    """The codes, with one whose criterion is `unnamed` repeated for each of its task's `items`.

    Those come first, so that a code for the criterion itself is the later of the two.
    """
    is_whole = (codes["criterion"] == unnamed) & codes["task"].isin(items["task"])
    criteria = items[["task", "criterion"]].drop_duplicates()
    spread = codes[is_whole].drop(columns="criterion").merge(criteria, on="task")
    return pd.concat([spread, codes[~is_whole]], ignore_index=True)


def _labels(ratings: Ratings, name: str) -> pd.Index:
    own: pd.Index = getattr(ratings, name).labels
    if ratings.every_code.empty:
        return own
    return own.append(pd.Index(ratings.every_code[name], dtype="str").difference(own))


def _scores(ratings: Ratings) -> pd.DataFrame:
    """A rater's first blind read of a cell, and their last read of each overriding type."""
    rows = pd.DataFrame(
        {name: getattr(ratings, name).codes for name in _FACETS}
        | {"score": ratings.score, "kind": ratings.read_type, "time": times(ratings)}
        | {"scale": ratings.scale, "source": np.arange(len(ratings))},
        copy=False,
    )
    rows = rows[rows["kind"].isin((*BLIND, *OVERRIDING))]
    if not ratings.reading.any():
        return rows
    is_blind, same = rows["kind"].isin(BLIND), _as_reads(rows, _FACETS)
    return rows[~same.duplicated().where(is_blind, same.duplicated(keep="last"))]


def _codes(ratings: Ratings, labels: dict[str, pd.Index]) -> pd.DataFrame:
    given = ratings.every_code
    codes = pd.DataFrame({n: labels[n].get_indexer(pd.Index(given[n])) for n in _FACETS})
    time = given["time"].to_numpy("M8[us]").view(np.int64) if "time" in given else UNTIMED
    codes = codes.assign(score=np.nan, kind=_kinds(given), time=time, source=codes.index)
    return codes.drop_duplicates([*_FACETS, "kind"])


def _with_codes(scores: pd.DataFrame, codes: pd.DataFrame, criteria: pd.Index) -> pd.DataFrame:
    """All the rows in order, with a code that was given for a whole paper on each criterion."""
    items = scores[["task", "criterion", "scale"]].drop_duplicates(["task", "criterion"])
    unnamed = criteria.get_indexer(pd.Index([""]))[0]
    once = codes[_is_given_once(codes, scores, items)].assign(criterion=unnamed)
    spread = on_each_criterion(pd.concat([once, codes]), items, unnamed).merge(items, "left")
    spread["scale"] = spread["scale"].fillna(0).astype(int)
    rows = pd.concat([spread, scores], ignore_index=True)
    # Of one read's code and score for a cell the later stands, and without times the score.
    rivals = rows[rows["response"].isin(codes["response"])].sort_values("time", kind="stable")
    replaced = rivals.index[_as_reads(rivals, _FACETS).duplicated(keep="last")]
    return rows.drop(replaced).sort_values(list(_FACETS), kind="stable")


def _is_given_once(codes: pd.DataFrame, scores: pd.DataFrame, items: pd.DataFrame) -> Bools:
    """Whether each code is a blind read's with no score, where readers mostly score whole papers.

    A leader may rule on one criterion, and so may a marker who has only that one.
    """
    of_read = ("response", "task", "rater")
    scored, coded = _as_reads(scores, of_read), _as_reads(codes, of_read)
    usual = scored.value_counts(sort=False).groupby("task").median()
    is_read_whole = codes["task"].map(usual) >= codes["task"].map(items["task"].value_counts())
    near = pd.MultiIndex.from_frame(scored[scored["response"].isin(codes["response"])])
    has_score = pd.MultiIndex.from_frame(coded).isin(near)
    return (is_read_whole & codes["kind"].isin(BLIND)).to_numpy() & ~has_score


def _as_reads(rows: pd.DataFrame, facets: tuple[str, ...]) -> pd.DataFrame:
    """These facets and the `kind`, in which every blind read is alike."""
    return rows[list(facets)].assign(kind=rows["kind"].mask(rows["kind"].isin(BLIND), 0))


def _kinds(conditions: pd.DataFrame) -> Ints:
    names = pd.Index(conditions["read_type"])
    return pd.Index([kind.name.lower() for kind in ReadType]).get_indexer(names).clip(0)


def _is_keyed(ratings: Ratings, rows: pd.DataFrame) -> Bools:
    """Whether each row is of a validity paper, which is no candidate's."""
    if ratings.true_score is None:
        return np.zeros(len(rows), dtype=bool)
    is_score = rows["score"].notna().to_numpy()
    has_key = is_score & np.isfinite(ratings.true_score[rows["source"] * is_score])
    papers = Groups.of(rows["response"].to_numpy(), rows["task"].to_numpy())
    return papers.total(has_key)[papers.index] > 0
