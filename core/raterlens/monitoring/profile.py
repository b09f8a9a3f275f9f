"""One rater beside their partners, on the same responses."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from raterlens.agreement.meetings import Meetings
from raterlens.arrays import Floats, Ints, compact, known_mean_by, mean_by, ratio
from raterlens.groups import Groups
from raterlens.ratings import Facet

_BANDS = 10
"""A scale without categories is shown in this many bands."""
_WORTH_DISCUSSING = 5
_NO_FLAG = ("", None, 0)


@dataclass(frozen=True, eq=False, repr=False)
class RaterProfile:
    name: str
    figures: pd.Series
    """The rater's row of the rater table."""
    flags: pd.DataFrame
    """Those that name the rater, as `rater` or as `partner`."""
    meetings: Meetings

    @cached_property
    def _beside(self) -> tuple[Ints, Ints, Floats]:
        return self.meetings.beside(int(np.argmax(self.meetings.ratings.rater.labels == self.name)))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each of the rater's scores beside each partner's. A rating's weights add up to 1."""
        meetings, ratings = self.meetings, self.meetings.ratings
        own, other, weight = self._beside
        facets = {name: getattr(ratings, name) for name in ("response", "task", "criterion")}
        named = {name: facet.labels[facet.codes[own]] for name, facet in facets.items()}
        gap = ratings.score[own] - ratings.score[other]
        steps = np.abs(gap / ratings.category_step[own]).round()
        return pd.DataFrame(
            {
                **named,
                "partner": ratings.rater.labels[meetings.rater[other]],
                "scale": ratings.scale[own],
                "score": ratings.score[own],
                "partner_score": ratings.score[other],
                "gap": gap,
                "exact": np.where(np.isnan(steps), np.nan, steps == 0),
                "adjacent": np.where(np.isnan(steps), np.nan, steps == 1),
                "weight": weight,
            }
        )

    @cached_property
    def scales(self) -> list[str]:
        """The scales on which the rater was compared, the most used first."""
        used = self.comparisons["scale"].value_counts().index
        return [str(self.meetings.ratings.scales[code]) for code in used]

    def matrix(self, scale: str | None = None) -> pd.DataFrame:
        """Ratings by the rater's score (rows) and the partner's (columns)."""
        if not self.scales:
            return pd.DataFrame()
        scales = self.meetings.ratings.scales
        code = [str(known) for known in scales].index(scale or self.scales[0])
        chosen, rows = scales[code], self.comparisons
        if chosen.has_categories:
            points = chosen.low + chosen.step * np.arange(chosen.points)
            edges = np.append(points, chosen.high + chosen.step) - chosen.step / 2
            labels = list(chosen.grades) or [f"{point:g}" for point in points]
        else:
            edges = np.linspace(chosen.low, chosen.low + chosen.span, _BANDS + 1)
            labels = [f"{low:.4g} to {high:.4g}" for low, high in pairwise(edges)]
        own, other = rows["score"].to_numpy(), rows["partner_score"].to_numpy()
        weight = rows["weight"].to_numpy() * (rows["scale"].to_numpy() == code)
        counts = np.histogram2d(own, other, (edges, edges), weights=weight)[0]
        return pd.DataFrame(
            counts, pd.Index(labels, name="score"), pd.Index(labels, name="partner_score")
        )

    def scale_use(self, scale: str | None = None) -> pd.DataFrame:
        """The share of each score, for the rater and for partners on the same responses."""
        matrix = self.matrix(scale)
        shares = ratio(matrix.to_numpy(), matrix.to_numpy().sum())
        table = {"rater": shares.sum(axis=1), "partners": shares.sum(axis=0)}
        return pd.DataFrame(table, matrix.index.rename("score"))

    def by(self, facet: str) -> pd.DataFrame:
        """Means and agreement for each "criterion", "task" or "partner"."""
        rows, ratings = self.comparisons, self.meetings.ratings
        code, names = pd.factorize(rows[facet], sort=True)
        size, weight = len(names), rows["weight"].to_numpy()
        met = compact(ratings.response.codes[self._beside[0]] * size + code)[0]
        table = {"responses": np.bincount(met % max(size, 1), minlength=size)} | {
            name: _weighted_mean(code, rows[name].to_numpy(), weight, size)
            for name in ("score", "partner_score", "gap", "exact", "adjacent")
        }
        return pd.DataFrame(table, pd.Index(names, name=facet))

    @cached_property
    def to_discuss(self) -> pd.DataFrame:
        """The papers that best show the rater's main flag or, with none, their widest gaps."""
        cells, ratings = self._behind_main_flag(), self.meetings.ratings
        telling, why = self._telling(cells)
        order = np.argsort(-telling.round(9), kind="stable")[:_WORTH_DISCUSSING]
        chosen, papers = order[telling[order] > 1e-9], cells.papers
        first = cells.row[papers.starts[chosen]]
        own, other = papers.mean(cells.score)[chosen], papers.mean(cells.partner_score)[chosen]
        detail = [cells.in_words(paper, ratings.criterion) for paper in chosen]
        return pd.DataFrame(
            {
                "response": ratings.response.labels[ratings.response.codes[first]],
                "task": ratings.task.labels[ratings.task.codes[first]],
                "score": own,
                "partner_score": other,
                "gap": own - other,
                "detail": detail,
                "why": why,
            }
        )

    def _behind_main_flag(self) -> "_Cells":
        """Only their work together can show a flag on a pair."""
        rows, ratings, own = self.comparisons, self.meetings.ratings, self._beside[0]
        if len(self.flags) and pd.notna((flag := self.flags.iloc[0])["partner"]):
            together = rows["partner"].isin([flag["rater"], flag["partner"]]).to_numpy()
            rows, own = rows[together], own[together]
        cells, weight = Groups.of(self.meetings.cells.index[own]), rows["weight"].to_numpy()
        means = (
            _weighted_mean(cells.index, rows[name].to_numpy(), weight, len(cells))
            for name in ("score", "partner_score", "exact")
        )
        row = own[cells.starts]
        return _Cells(row, Groups.of(ratings.response.codes[row], ratings.task.codes[row]), *means)

    def _telling(self, cells: "_Cells") -> tuple[Floats, str]:
        """How well each paper shows the main flag, and that in words."""
        kind, scope, size = (
            self.flags[["kind", "scope", "size"]].iloc[0] if len(self.flags) else _NO_FLAG
        )
        papers, gaps = cells.papers, cells.score - cells.partner_score
        if kind.endswith("_bias"):
            facet = getattr(self.meetings.ratings, kind.removesuffix("_bias"))
            gaps = np.where((facet.labels == scope)[facet.codes[cells.row]], gaps, np.nan)
            kind = "severe" if size < 0 else "lenient"
        gap = known_mean_by(papers.index, gaps, len(papers))
        outward = papers.mean(cells.partner_score) - ratio(cells.score.sum(), len(cells.score))
        match kind:
            case "severe":
                return -gap, "Scored well below the partner"
            case "lenient":
                return gap, "Scored well above the partner"
            case "central":
                return -gap * np.sign(outward), "The partner went further from the middle"
            case "halo":
                apart = _spread(papers, cells.partner_score) - 2 * _spread(papers, cells.score)
                return apart, "The partner told the criteria apart"
            case "machine":
                # Matching a jagged or unusual set of scores is least likely to be chance.
                oddity = np.nan_to_num(_spread(papers, cells.score)) + np.abs(outward) / 10
                matches = known_mean_by(papers.index, cells.exact, len(papers)) == 1
                return oddity * matches, "Every score matches the partner's"
        return papers.mean(gaps**2), "Far from the partner"


@dataclass(frozen=True, eq=False)
class _Cells:
    """The rater's score and their partners' mean, for each response, task and criterion."""

    row: Ints
    papers: Groups
    score: Floats
    partner_score: Floats
    exact: Floats

    def in_words(self, paper: int, criterion: Facet) -> str:
        cells = np.flatnonzero(self.papers.index == paper)
        names = criterion.labels[criterion.codes[self.row[cells]]]
        scores = zip(
            names, self.score[cells].tolist(), self.partner_score[cells].tolist(), strict=True
        )
        return ", ".join(
            f"{name} {own:g} against {round(other, 1):g}".strip() for name, own, other in scores
        )


def _weighted_mean(code: Ints, values: Floats, weight: Floats, size: int) -> Floats:
    return mean_by(code, np.nan_to_num(values), size, ~np.isnan(values) * weight)


def _spread(papers: Groups, values: Floats) -> Floats:
    squares = papers.total((values - papers.mean(values)[papers.index]) ** 2)
    return np.sqrt(ratio(squares, papers.sizes - 1))
