"""How many points above colleagues each rater scores, on the same responses."""

from functools import cached_property

import numpy as np

from raterlens.agreement.meetings import group_sizes
from raterlens.numerics.arrays import Bools, Floats, Ints, median_by, ratio, sum_by
from raterlens.numerics.groups import Groups
from raterlens.numerics.matrices import Gram
from raterlens.numerics.solving import System

_WEAK_PRIOR = 0.02
"""In papers' worth. It moves no level that has evidence, and stops a long chain from wandering."""


def level_equations(
    groups: Groups, member: Ints, members: int, values: Floats, ridge: float = 0
) -> tuple[System, Floats]:
    """The normal equations of value = group + member, with the groups' own levels eliminated.

    With N the groups-by-members counts, the matrix is diag(member counts) - N' diag(1 / group
    sizes) N, and the right side is each member's total gap from their groups' means.
    """
    counts = sum_by(member, None, members)
    # Differences fix levels only up to a constant; a trace of ridge settles it.
    own = counts + ridge + 1e-8 * (1 + counts.max())
    system = System(Gram(groups, member, members)(-1 / groups.sizes), own)
    return system, sum_by(member, values - groups.mean(values).take(groups.index), members)


class Levels:
    """Levels from one value per paper and rater.

    Attributes:
        level: Against the middle rater of the linked group; NaN for a rater who met nobody.
        shrunk: Drawn towards the pool as far as the evidence is thin: the one to correct scores by.
    """

    def __init__(
        self, papers: Groups, rater: Ints, raters: int, values: Floats, response: Ints
    ) -> None:
        system, gaps = level_equations(papers, rater, raters, values, _WEAK_PRIOR)
        level, group = system.solve(gaps), papers.linked(rater, raters)
        self._system, self._rater, self._response, self.group = system, rater, response, group
        self._met = group_sizes(group) > 1
        adjusted = values - level.take(rater)
        self._residual = residual = adjusted - papers.mean(adjusted).take(papers.index)
        df = len(values) - len(papers) - (raters - group.max() - 1)
        self._scatter = float(residual @ residual / df if df > 0 else values.var())
        ridged = System(system.matrix, _shrinkage(system, gaps, self._met, self._scatter))
        shrunk = ridged.solve(gaps)
        level, self.shrunk = (v - median_by(group, v, 0)[group] for v in (level, shrunk))
        self.level = np.where(self._met, level, np.nan)
        self.converged = system.converged and ridged.converged

    @cached_property
    def se(self) -> Floats:
        """The standard error of each `level`, clustered by response."""
        system, rater, raters = self._system, self._rater, len(self.group)
        variance = system.sandwich(Groups.of(self._response).summed(rater, raters, self._residual))
        # A few papers can agree by luck, so lean on the pool's scatter until there are more.
        variance += 2 * self._scatter / (system.diagonal * (sum_by(rater, None, raters) + 1))
        return np.where(self._met, variance**0.5, np.nan)


def _shrinkage(system: System, gaps: Floats, met: Bools, scatter: float) -> float:
    """Error variance over the variance of true levels, the latter by the method of moments."""
    reach = (system.matrix * system.matrix).sum(1) / system.diagonal
    between = ratio((met * (gaps**2 / system.diagonal - scatter)).sum(), (met * reach).sum())
    # Doubled, and never near 0, so that one harsh rater in an even pool is still corrected for.
    return float(np.nan_to_num(ratio(scatter, np.fmax(2 * between, scatter / 20))))
