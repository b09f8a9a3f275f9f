"""One rater beside their partners, on the same responses."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from raterlens.agreement.meetings import Meetings
from raterlens.arrays import ratio, sum_by

_BANDS = 10
"""A scale without categories is shown in this many bands."""
_WORTH_DISCUSSING = 5


@dataclass(frozen=True, eq=False, repr=False)
class RaterProfile:
    name: str
    figures: pd.Series
    """The rater's row of the rater table."""
    flags: pd.DataFrame
    """Those that name the rater, as `rater` or as `partner`."""
    meetings: Meetings

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each of the rater's scores beside each partner's. A rating's weights add up to 1."""
        meetings, ratings = self.meetings, self.meetings.ratings
        own, other, weight = meetings.beside(list(ratings.rater.labels).index(self.name))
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

    @property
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
        chosen, rows = scales[code], self.comparisons[self.comparisons["scale"] == code]
        if chosen.has_categories:
            points = chosen.low + chosen.step * np.arange(chosen.points)
            edges = np.append(points, chosen.high + chosen.step) - chosen.step / 2
            labels = list(chosen.grades) or [f"{point:g}" for point in points]
        else:
            edges = np.linspace(chosen.low, chosen.low + chosen.span, _BANDS + 1)
            labels = [f"{low:.4g} to {high:.4g}" for low, high in pairwise(edges)]
        counts = np.histogram2d(
            rows["score"], rows["partner_score"], (edges, edges), weights=rows["weight"]
        )[0]
        return pd.DataFrame(
            counts, pd.Index(labels, name="score"), pd.Index(labels, name="partner_score")
        )

    def scale_use(self, scale: str | None = None) -> pd.DataFrame:
        """The share of each score, for the rater and for partners on the same responses."""
        matrix = self.matrix(scale)
        table = pd.DataFrame({"rater": matrix.sum(axis=1), "partners": matrix.sum(axis=0)})
        return (table / table.sum()).rename_axis("score")

    def by(self, facet: str) -> pd.DataFrame:
        """Means and agreement for each "criterion", "task" or "partner"."""
        table = self._weighted_means(
            self.comparisons, [facet], ["score", "partner_score", "gap", "exact", "adjacent"]
        )
        table.insert(0, "responses", self.comparisons.groupby(facet)["response"].nunique())
        return table.sort_index()

    def _behind_main_flag(self) -> pd.DataFrame:
        """Only their work together can show a flag on a pair."""
        rows, pair = self.comparisons, self.flags[["rater", "partner"]].head(1).dropna()
        return rows[rows["partner"].isin(pair.iloc[0])] if len(pair) else rows

    @staticmethod
    def _weighted_means(rows: pd.DataFrame, keys: list[str], values: list[str]) -> pd.DataFrame:
        groups = rows.groupby(keys)
        code, index = groups.ngroup().to_numpy(), groups.size().index
        weight, means = rows["weight"].to_numpy(), {}
        for name in values:
            value = rows[name].to_numpy()
            total = sum_by(code, np.nan_to_num(value) * weight, len(index))
            means[name] = ratio(total, sum_by(code, ~np.isnan(value) * weight, len(index)))
        return pd.DataFrame(means, index)

    @cached_property
    def to_discuss(self) -> pd.DataFrame:
        """The papers that best show the rater's main flag or, with none, their widest gaps."""
        cells = self._weighted_means(
            self._behind_main_flag(),
            ["response", "task", "criterion"],
            ["score", "partner_score", "exact"],
        )
        kind, scope = self.flags[["kind", "scope"]].iloc[0] if len(self.flags) else ("", None)
        telling, why = self._telling(cells, kind, scope)
        chosen = telling[telling > 0].nlargest(_WORTH_DISCUSSING).index
        shown = cells.reset_index("criterion").loc[chosen]
        papers = shown.groupby(["response", "task"], sort=False)
        table = papers[["score", "partner_score"]].mean()
        detail = [
            ", ".join(_in_words(*cell) for cell in paper.to_numpy()[:, :3]) for _, paper in papers
        ]
        return table.assign(
            gap=table["score"] - table["partner_score"], detail=detail, why=why
        ).reset_index()

    def _telling(self, cells: pd.DataFrame, kind: str, scope: str | None) -> tuple[pd.Series, str]:
        """How well each paper shows this kind of flag, and that in words."""
        if kind.endswith("_bias"):
            cells = cells[cells.index.get_level_values(kind.removesuffix("_bias")) == scope]
            kind = "severe" if self.flags["size"].iloc[0] < 0 else "lenient"
        papers = cells.groupby(["response", "task"])
        means, gaps = papers.mean(), (cells["score"] - cells["partner_score"]) ** 2
        gap, outward = (
            means["score"] - means["partner_score"],
            means["partner_score"] - cells["score"].mean(),
        )
        match kind:
            case "severe":
                return -gap, "Scored well below the partner"
            case "lenient":
                return gap, "Scored well above the partner"
            case "central":
                return -gap * np.sign(outward), "The partner went further from the middle"
            case "halo":
                spread = papers.std()
                return spread["partner_score"] - 2 * spread[
                    "score"
                ], "The partner told the criteria apart"
            case "machine":
                # Matching a jagged or unusual set of scores is least likely to be chance.
                oddity = papers["score"].std().fillna(0) + outward.abs() / 10
                return oddity * (means["exact"] == 1), "Every score matches the partner's"
        return gaps.groupby(["response", "task"]).mean(), "Far from the partner"


def _in_words(criterion: str, score: float, partner_score: float) -> str:
    return f"{criterion} {score:g} against {round(partner_score, 1):g}".strip()
