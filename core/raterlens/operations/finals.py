"""Each paper's final score, and each candidate's outcome."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from raterlens.errors import NotEstimableError
from raterlens.final_rule import FinalRule
from raterlens.findings import Findings, table
from raterlens.numerics.arrays import Bools, Floats, Ints, ratio
from raterlens.numerics.groups import Groups
from raterlens.operations.counted import Counted, weights_of
from raterlens.operations.settling import SLACK, Settling, Source
from raterlens.ratings import Ratings
from raterlens.topics import Context, once, topic
from raterlens.wording import as_given, listed

_FULL = 0.9
"""A full set of criteria, or of papers, is as many as the fullest tenth have."""


@dataclass(frozen=True, eq=False)
class Finals(Findings):
    finals: pd.DataFrame = table("response", "task", "final", "source", "scored_by")
    outcomes: pd.DataFrame = table("papers", "final", "waits_for")
    tolerances: tuple[float, ...] = ()


@topic(Finals)
def finals(context: Context) -> Finals:
    """The final scores of the papers in view, and the outcomes of their candidates."""
    papers = settled_papers(context)
    outcomes = papers.outcomes(context.settings.pass_mark)
    in_view = papers.in_view(context.ratings)
    outcomes = outcomes[papers.by_candidate.total(in_view) > 0]
    return Finals(papers.table(np.flatnonzero(in_view)), outcomes, papers.tolerances())


@once
def settled_papers(context: Context) -> "Papers":
    """Every paper under the rule. Raises `NotEstimableError` if none is a candidate's."""
    counted = Counted.of(context.ratings, context.settings.finals)
    if not len(counted):
        raise NotEstimableError("No rating is of a candidate's paper, on a criterion that counts.")
    return Papers(counted)


def unused_weights(ratings: Ratings, rule: FinalRule) -> list[str]:
    """A note on the weights whose names the ratings lack, if there are any."""
    whole = ratings.unselected
    known = (whole.task.labels, whole.criterion.labels)
    unknown = [repr(name) for name in dict(rule.weights) if not any(name in own for own in known)]
    if not unknown:
        return []
    return [f"No task or criterion is named {listed(unknown)}, so that weight is not used."]


class Papers:
    """Arrays with an entry for each paper, and the tables that are made of them."""

    def __init__(self, counted: Counted) -> None:
        self.counted, self.rule, self.rows = counted, counted.rule, counted.paper_rows
        self.by_candidate = Groups.of(counted["response"][self.rows])
        self.weight = counted.papers.total(counted.weight)
        self.task_weight = weights_of(counted.labels["task"], self.rule)[counted["task"][self.rows]]
        is_total = self.rule.scored_as == "total"
        self.unit = self.rule.reads_added * (self.weight if is_total else np.ones(len(self.rows)))
        """The points of a final score that one point on every criterion makes."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def settling(self) -> Settling:
        return Settling(self.counted)

    @cached_property
    def full_criteria(self) -> Ints:
        """How many criteria a paper of the same task has when it is complete."""
        sizes = pd.Series(self.counted.papers.sizes)
        task = self.counted["task"][self.rows]
        return sizes.groupby(task).quantile(_FULL, "higher").loc[task].to_numpy()

    @cached_property
    def source(self) -> Ints:
        source = np.maximum.reduceat(self.settling.source, self.counted.papers.starts)
        is_incomplete = self._lacks_criteria & (source < Source.CONDITION_CODE)
        return np.where(is_incomplete, Source.INCOMPLETE, source)

    @cached_property
    def _lacks_criteria(self) -> Bools:
        return (self.counted.papers.sizes < self.full_criteria) & (self.rule.incomplete == "waits")

    def tolerances(self) -> tuple[float, ...]:
        """The commonest tolerance of each task and criterion, in order and each once."""
        counted, settling = self.counted, self.settling
        first = counted.cells.starts
        cells = pd.DataFrame({facet: counted[facet][first] for facet in ("task", "criterion")})
        counts = cells.assign(points=settling.tolerance[settling.cell_part].round(6)).value_counts()
        usual = counts.reset_index().drop_duplicates(["task", "criterion"])
        return tuple(sorted(set(usual["points"])))

    def over_criteria(self, values: Floats) -> Floats:
        """For each paper, its cells' values as one, in the terms of a final score."""
        return self.unit * self.counted.papers.total(self.counted.weight * values) / self.weight

    @cached_property
    def share(self) -> Floats:
        """What each paper's final score is multiplied by in its candidate's."""
        if self.rule.scored_as == "total":
            return self.task_weight
        whole = self.by_candidate.total(self.task_weight)[self.by_candidate.index]
        return ratio(self.task_weight, whole)

    def over_papers(self, values: Floats) -> Floats:
        """For each candidate, their papers' values as one."""
        return self.by_candidate.total(np.where(self.share == 0, 0, self.share * values))

    @cached_property
    def final(self) -> Floats:
        return self.final_from(self.settling.value)

    def final_from(self, values: Floats) -> Floats:
        """Each paper's final score if its cells had these values; NaN where it must wait."""
        waits = self._lacks_criteria & (self.source != Source.CONDITION_CODE)
        return np.where(waits, np.nan, _rounded(self.over_criteria(values), self.rule))

    def outcome_from(self, finals: Floats) -> Floats:
        """Each candidate's final score if their papers had these; NaN where it must wait."""
        return np.where(self._lacks_papers, np.nan, self.over_papers(finals).round(9))

    @cached_property
    def _papers_that_count(self) -> Ints:
        return self.by_candidate.total(self.task_weight > 0).astype(int)

    @cached_property
    def _lacks_papers(self) -> Bools:
        papers = self._papers_that_count
        is_short = papers < np.quantile(papers, _FULL, method="higher")
        return (is_short & (self.rule.incomplete == "waits")) | (papers == 0)

    @cached_property
    def plain(self) -> Floats:
        """The mean of the blind reads, in the terms of a final score."""
        cells, settling = self.counted.cells, self.settling
        scores = np.where(settling.is_reader, self.counted["score"], 0)
        return self.over_criteria(ratio(cells.total(scores), settling.readers))

    def find(self, ratings: Ratings, rows: Ints) -> Ints:
        """The paper of each of these `rows` of the ratings, or -1 for one with no final score."""
        labels, counted = self.counted.labels, self.counted
        response = labels["response"].get_indexer(ratings.response.labels)
        task = labels["task"].get_indexer(ratings.task.labels)
        tasks = len(labels["task"])
        own = pd.Index(counted["response"][self.rows] * tasks + counted["task"][self.rows])
        wanted = response[ratings.response.codes[rows]] * tasks + task[ratings.task.codes[rows]]
        return own.get_indexer(pd.Index(wanted))

    def in_view(self, ratings: Ratings) -> Bools:
        """Whether each paper has a rating among these, or has codes alone and a task among them."""
        if ratings.whole is None:
            return np.ones(len(self), dtype=bool)
        found = self.find(ratings, Groups.of(ratings.response.codes, ratings.task.codes).starts)
        has_score = np.bincount(self.counted.paper, self.settling.is_score) > 0
        seen = ~has_score & self.counted.names("task", self.rows).isin(ratings.task.labels)
        seen[found[found >= 0]] = True
        return seen

    def joined(self, papers: Ints, rows: Bools, codes: Ints, names: pd.Index) -> pd.Series:
        """For each of these papers, the distinct names that its chosen `rows` have."""
        ends = (self.counted.paper[rows], codes[rows])
        found = sparse.csr_array((np.ones(len(ends[0])), ends), (len(self), len(names)))[papers]
        found.sort_indices()
        words = pa.array(names.tolist(), pa.large_string())
        lists = pa.LargeListArray.from_arrays(found.indptr, words.take(found.indices))
        return pd.Series(pc.binary_join(lists, pa.scalar(", ", pa.large_string())), dtype="str")

    def table(self, papers: Ints) -> pd.DataFrame:
        """These papers' rows of `Analysis.finals`."""
        counted, rows = self.counted, self.rows[papers]
        columns = {
            **{facet: counted.names(facet, rows) for facet in ("response", "task")},
            "final": self.final[papers],
            **self._grades(papers),
            "source": pd.array([source.words for source in Source], "str")[self.source[papers]],
            "scored_by": self.joined(
                papers, self.is_used, counted["rater"], counted.labels["rater"]
            ),
        }
        if len(conditions := counted.ratings.every_code):
            codes, names = pd.factorize(conditions["code"], sort=True)
            gives = self.settling.gives_code
            columns["code"] = self.joined(papers, gives, codes[counted["source"] * gives], names)
        return pd.DataFrame(columns)

    @cached_property
    def is_used(self) -> Bools:
        """For each counted row, whether it went into a final score, or is the code that stands."""
        settling, counted = self.settling, self.counted
        is_coded = (settling.source == Source.CONDITION_CODE)[counted.cells.index]
        used = np.where(is_coded, settling.gives_code, settling.share > 0)
        return used & (self.source < Source.INCOMPLETE)[counted.paper]

    def _grades(self, papers: Ints) -> dict[str, pd.Series]:
        """The final scores as words, where all are on one scale of grades."""
        scale, *others = self.counted.ratings.scales
        if others or not scale.grades or (self.unit != 1).any():
            return {}
        final = pd.Series(self.final[papers])
        on_scale = final[final.between(scale.low, scale.high)].unique()
        return {"grade": final.map({f: as_given(f, scale) for f in on_scale}).astype("str")}

    def outcomes(self, mark: float | None) -> pd.DataFrame:
        """Every candidate's row of `Analysis.outcomes`."""
        candidates, is_blank = self.by_candidate, (self.task_weight > 0) & np.isnan(self.final)
        waits = {
            "another read": candidates.total(is_blank & (self.source > Source.CONDITION_CODE)) > 0,
            "a missing paper": self._lacks_papers,
            "a score for its code": candidates.total(is_blank) > 0,
        }
        reason = np.select(list(waits.values()), range(1, len(waits) + 1))
        outcomes = pd.DataFrame(
            {
                "papers": self._papers_that_count,
                "final": self.outcome_from(self.final),
                "waits_for": pd.array(["", *waits], "str")[reason],
            },
            self.counted.names("response", self.rows[candidates.starts]).rename("response"),
        )
        if mark is None:
            return outcomes
        margin = (outcomes["final"] - mark).round(8) + 0.0
        passes = (margin >= 0).astype("boolean").mask(margin.isna())
        return outcomes.assign(passes=passes, margin=margin)


def _rounded(scores: Floats, rule: FinalRule) -> Floats:
    steps = scores / rule.round_to
    whole = {
        "none": steps,
        "nearest": np.floor(steps + 0.5 + SLACK),
        "up": np.ceil(steps - SLACK),
        "down": np.floor(steps + SLACK),
    }
    return (whole[rule.rounding] * rule.round_to).round(10) + 0.0
