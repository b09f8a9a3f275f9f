"""The usual rater of each setting and each scorer's habit beside them, and a step for both."""

import numpy as np

from raterlens.numerics.arrays import (
    Bools,
    Floats,
    Ints,
    compact,
    mean_by,
    median_by,
    ratio,
    sum_by,
)
from raterlens.numerics.groups import components
from raterlens.verdicts.evidence import Source
from raterlens.verdicts.pool import PoolEvidence
from raterlens.verdicts.shrinkage import Shrunk

LEVEL, SLOPE, LOG_ERROR = range(3)
"""The rows of an array of parameters. A scorer's slope multiplies the usual one, less 1."""
_SCORERS = np.array([[[0.1], [0.1], [0.22]], [[0.7], [0.5], [0.6]]]) ** 2
_SETTINGS = np.array([[[0.03], [0.03], [0.05]], [[0.5], [0.2], [0.3]]]) ** 2
"""Prior variances of ordinary and of unusual scorers, and likewise of settings."""
_FAINT_PRIOR = 2.0
"""A precision that keeps what all settings or raters have in common finite on a few reads."""
_VOTES_OF_A_KEY = 1.5
"""In finding the usual rater a key outvotes one rater, but not two."""
_OUTSIDE_ERROR = 0.7
"""An engine's or a back-reader's error against the usual, until scores show otherwise. Two reads
cannot say whose error a gap is, and a higher figure would leave raters too little of their own."""
_KEY_ERROR, _LEAST_ERROR = 0.12, 0.05
_SETTING_PACE, _SCORER_PACE, _LARGEST_STEP = 0.55, 0.75, 0.6
"""Both readers of a paper answer for its gap, so full steps would overshoot."""
_SETTLED, _SETTLED_IN_ERRORS = 0.015, 0.25
"""A step under either, in SDs of scores or in its own standard errors, changes no verdict."""
_WIDEST_STRAY = 2
"""On two points, the factor by which the usual spread may leave its first guess."""
_BRISK_STEPS = 6
"""Steps shrink geometrically, so a fit that has needed k times as many has k times as far to go
after a step of a given size. It creeps like this where raters meet only a few partners."""


class Parameters:
    """The model's parameters by unit, one scorer in one setting. Peers' segments come first."""

    def __init__(self, pool: PoolEvidence, segment: Ints, segments: int) -> None:
        reads = pool.reads
        # An engine or a back-reader may be off on one task only, so each task's is apart.
        is_outside, scorer = ~reads.is_peer, segment.copy()
        outsiders, outside = compact(
            reads.scorer[is_outside] * len(pool.specific) + reads.task[is_outside]
        )
        scorers, scorer[is_outside] = segments + len(outsiders), segments + outside
        units, self.unit = compact(pool.setting * scorers + scorer)
        self._setting, self._scorer = np.divmod(units, scorers)
        example = np.zeros(len(units), dtype=np.intp)
        example[self.unit] = np.arange(len(reads))
        self._is_peer, self._is_key = (
            reads.source[example] == source for source in (Source.PEER, Source.KEY)
        )
        self._start = self._first_guess(pool, reads.task[example])
        self.usual, self.habits = self._start.copy(), np.zeros((3, scorers))
        self.habits[SLOPE, scorer[pool.runs_backwards]] = -2
        self.variances = np.broadcast_to(_SCORERS[1], self.habits.shape)
        self.usual_error_se = np.zeros(self.usual.shape[1])
        self._paces = _Pace(_SETTING_PACE), _Pace(_SCORER_PACE)
        self._steps = 0
        self._of_setting = _Totals(self._setting, self.usual.shape[1])
        self._of_scorer = _Totals(self._scorer, scorers)
        self._has_peers = sum_by(self._setting, self._is_peer, 0) > 0
        self._on_two_points = [
            np.flatnonzero(pool.cuts.keep_to_two_points(code, pool.ladder[example]))
            for code in (self._setting, self._scorer)
        ]
        votes = pool.is_voter[example]
        self._families = _Families(
            self._scorer[votes],
            self._setting[votes],
            reads.is_keyed[example][votes],
            (scorers, self.usual.shape[1]),
        )
        self.by_unit = self._combined()
        """Each unit's level, slope and log error."""

    def start_from(self, earlier: "Parameters") -> None:
        """Takes the values of a fit to the same reads, averaged over each new segment."""
        now, then = self._scorer.take(self.unit), earlier._scorer.take(earlier.unit)
        means = [mean_by(now, row.take(then), self.habits.shape[1]) for row in earlier.habits]
        self.habits = np.nan_to_num(means)
        self.usual = earlier.usual.copy()
        self.by_unit = self._combined()

    def _first_guess(self, pool: PoolEvidence, task_of_unit: Ints) -> Floats:
        """Each setting's mean over its units, whose tasks differ where raters form clusters."""
        reliability, specific = (
            mean_by(self._setting, by_task[task_of_unit], 0)
            for by_task in (pool.reliability, pool.specific)
        )
        slope, log_error = np.sqrt(reliability / (1 + specific)), np.log(1 - reliability) / 2
        log_error[self._setting[~self._is_peer]] += np.log(_OUTSIDE_ERROR)
        return np.stack([0 * slope, slope, log_error])

    def _combined(self) -> Floats:
        usual, habits = self.usual.take(self._setting, 1), self.habits.take(self._scorer, 1)
        whole = usual + habits
        whole[SLOPE] = usual[SLOPE] * (1 + habits[SLOPE])
        whole[LOG_ERROR] = whole[LOG_ERROR].clip(np.log(_LEAST_ERROR))
        whole[LOG_ERROR, self._is_key] = np.log(_KEY_ERROR)
        return whole

    def step(self, gradient: Floats, information: Floats) -> bool:
        """Whether all is settled after one more step, given each unit's derivatives."""
        before, chain = self.by_unit, np.ones_like(gradient)
        chain[SLOPE] = 1 + self.habits[SLOPE, self._scorer]
        counted = chain * self._is_peer
        moved = self._move_settings(gradient * counted, information * counted**2)
        gradient = gradient - information * chain * moved.take(self._setting, 1) / _SETTING_PACE
        chain[SLOPE] = self.usual[SLOPE, self._setting]
        counted = chain * ~self._is_key
        self._move_scorers(gradient * counted, information * counted**2)
        settings, scorers = self._on_two_points
        if len(settings):
            self._bound_spread(settings)
            self._keep_usual_spread(scorers)
        negligible = np.maximum(_SETTLED, _SETTLED_IN_ERRORS * np.sqrt(self.variances))
        self.by_unit, self._steps = self._combined(), self._steps + 1
        still_to_go = np.abs(self.by_unit - before) * max(1, self._steps / _BRISK_STEPS)
        return bool((still_to_go < negligible.take(self._scorer, 1)).all())

    def _move_settings(self, gradient: Floats, information: Floats) -> Floats:
        """Each setting that peers work in is drawn towards what all such settings show."""
        estimate, variance = _newton(
            self.usual - self._start, self._of_setting, gradient, information
        )
        weight = 1 / (variance + _SETTINGS[1] / 10)
        common = (weight * estimate).sum(1) / (weight.sum(1) + _FAINT_PRIOR)
        aim = common[:, None] + Shrunk(estimate - common[:, None], variance, *_SETTINGS).mean
        step = self._paces[0]((self._start + aim - self.usual) * self._has_peers)
        self.usual += step
        self.usual[SLOPE] = self.usual[SLOPE].clip(0.1, 2)
        self.usual[LOG_ERROR] = self.usual[LOG_ERROR].clip(np.log(_LEAST_ERROR), 0.5)
        return step

    def _move_scorers(self, gradient: Floats, information: Floats) -> None:
        estimate, variance = _newton(self.habits, self._of_scorer, gradient, information)
        families = self._families
        # Beside its own settings' usual raters, a key is a rater of known level and slope.
        usual, slope = self.usual[:, families.keyed], self._start[SLOPE, families.keyed]
        keys = np.array([-usual[LEVEL], slope / usual[SLOPE] - 1, 0 * slope])
        centre, doubt = families.centre(estimate, variance, keys)
        self.usual_error_se = np.sqrt(doubt[LOG_ERROR].clip(0))[families.of_setting]
        # What a family of raters and settings has in common goes to the settings.
        centre = (_SETTING_PACE * centre).clip(-0.4, 0.4)
        of_settings, shift = centre.take(families.of_setting, 1), centre.take(families.of_scorer, 1)
        of_settings[SLOPE] *= self.usual[SLOPE]
        shift[SLOPE] *= (1 + self.habits[SLOPE]) / (1 + shift[SLOPE])
        self.usual += of_settings
        self.habits -= shift
        shrunk = Shrunk(estimate - shift, variance, *_SCORERS)
        self.variances = shrunk.variance
        self.habits += self._paces[1](shrunk.mean - self.habits)
        # One score for everything has no error at all, and no step would ever reach that.
        self.habits[LOG_ERROR] = self.habits[LOG_ERROR].clip(-1.2, 3)

    def _bound_spread(self, settings: Ints) -> None:
        """Rescales these settings' usual slope and error, if their spread has strayed far.

        Pass or fail fixes only their ratio, so both could shrink until any gap looked vast.
        """
        now, first = (
            np.hypot(usual[SLOPE, settings], np.exp(usual[LOG_ERROR, settings]))
            for usual in (self.usual, self._start)
        )
        factor = now.clip(first / _WIDEST_STRAY, first * _WIDEST_STRAY) / now
        self.usual[SLOPE, settings] *= factor
        self.usual[LOG_ERROR, settings] += np.log(factor)

    def _keep_usual_spread(self, scorers: Ints) -> None:
        """Rescales these scorers' slopes and errors so that their impressions vary as usual.

        Pass or fail shows nothing of that spread. Left free it would wander, and take the levels
        with it. A tetrachoric correlation fixes it likewise.
        """
        signal, noise = self.usual[SLOPE] ** 2, np.exp(2 * self.usual[LOG_ERROR])
        share = (signal / (signal + noise)).take(self._setting)
        reliability = np.nan_to_num(mean_by(self._scorer, share, self.habits.shape[1]))[scorers]
        slope, error = 1 + self.habits[SLOPE, scorers], np.exp(self.habits[LOG_ERROR, scorers])
        spread = np.sqrt(reliability * slope**2 + (1 - reliability) * error**2)
        self.habits[SLOPE, scorers] = slope / spread - 1
        self.habits[LOG_ERROR, scorers] = np.log(error / spread)


class _Families:
    """Voters and settings that are joined by work. Each unit that votes is given."""

    def __init__(
        self, scorer: Ints, setting: Ints, is_keyed: Bools, sizes: tuple[int, int]
    ) -> None:
        family = components(scorer, sizes[0] + setting, sum(sizes))
        self.of_scorer, self.of_setting = family[: sizes[0]], family[sizes[0] :]
        self._voters, self.keyed = compact(scorer)[0], compact(setting[is_keyed])[0]
        raters, self._keys = self.of_scorer[self._voters], self.of_setting[self.keyed]
        key_votes = (
            np.array([[1], [1], [0]]) * _VOTES_OF_A_KEY / np.bincount(self._keys)[self._keys]
        )
        self._votes = np.hstack([np.ones((3, len(raters))), key_votes])
        self._family, families = np.concatenate([raters, self._keys]), int(family.max()) + 1
        self._of_raters, self._total = _Totals(raters, families), _Totals(self._family, families)
        self._least_doubt = 1 / (self._total(self._votes / _SCORERS[0]) + _FAINT_PRIOR)

    def centre(self, estimate: Floats, variance: Floats, keys: Floats) -> tuple[Floats, Floats]:
        """For each family, the habit around which most of its voters lie, and its variance.

        `keys` is the key's habit in each `keyed` setting. The variance is that for want of reads.
        """
        values, variances = estimate.take(self._voters, 1), variance.take(self._voters, 1)
        if len(self.keyed):
            typical = ratio(*(self._of_raters(v / (variances + 1)) for v in (variances, 1)))
            values = np.hstack([values, keys])
            variances = np.hstack([variances, typical[:, self._keys]])
        centre = self._total.median(values)
        for _ in range(3):
            apart = values - centre.take(self._family, 1)
            weight = self._votes * Shrunk(apart, variances, _SCORERS[0], _SCORERS[1]).weight
            doubt = 1 / (self._total(weight) + _FAINT_PRIOR)
            centre = self._total(weight * values) * doubt
        return centre, doubt - self._least_doubt


class _Totals:
    """`sum_by` for each row of parameters, in one pass."""

    def __init__(self, codes: Ints, size: int) -> None:
        self._place, self._size = (codes + size * np.arange(3)[:, None]).ravel(), 3 * size

    def __call__(self, rows: Floats) -> Floats:
        return sum_by(self._place, rows.ravel(), self._size).reshape(3, -1)

    def median(self, rows: Floats) -> Floats:
        """Likewise the medians; 0 for a code that does not occur."""
        medians = median_by(self._place, rows.ravel(), self._size)
        return np.where(np.isnan(medians), 0, medians).reshape(3, -1)


class _Pace:
    """Shortens each parameter's steps, and by half again whenever it turns back."""

    def __init__(self, share: float) -> None:
        self._share, self._most, self._last = np.array(share), share, np.array(0.0)

    def __call__(self, step: Floats) -> Floats:
        is_back = step * self._last < -0.3 * self._last**2
        self._share = np.where(is_back, self._share / 2, np.minimum(1.2 * self._share, self._most))
        self._last = step.clip(-_LARGEST_STEP, _LARGEST_STEP)
        return self._share * self._last


def _newton(
    now: Floats, total: _Totals, gradient: Floats, information: Floats
) -> tuple[Floats, Floats]:
    """Each parameter's estimate after a full step on its own, and that estimate's variance."""
    variance = 1 / (total(information) + 1e-9)
    return now + total(gradient) * variance, variance
