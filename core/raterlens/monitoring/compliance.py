"""Whether each rater meets the programme's standards, said only once the interval decides."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from raterlens.agreement.meetings import Meetings
from raterlens.arrays import Floats, known_mean_by, mean_by, ratio, sum_by
from raterlens.groups import Groups
from raterlens.monitoring.tally import Tally
from raterlens.ratings import Ratings
from raterlens.standards import NAEP_EXACT, Standards
from raterlens.verdicts.flags import wilson

_COLUMNS = ("rater", "standard", "at_least", "at_most", "value", "low", "high", "verdict")
_FEWEST = 5
Estimate = tuple[Floats, Floats, Floats]
"""A value for each rater, and its 95% interval."""


def check_standards(standards: Standards, tally: Tally, raters: pd.DataFrame) -> pd.DataFrame:
    tables = []
    for name, least, most, (value, low, high) in _checks(standards, tally, raters):
        misses = (high < least) | (low > most)
        meets = np.isfinite(low) & ~(low < least) & ~(high > most)
        verdict = np.select([misses, meets], ["misses", "meets"], "too few to tell")
        values = (raters.index, name, least, most, value, low, high, verdict)
        table = pd.DataFrame(dict(zip(_COLUMNS, values, strict=True)))
        # An adjudicator is compared with nobody, and NAEP sets nothing for a long scale.
        applies = (
            table[["at_least", "at_most"]].notna().any(axis=1) & raters["group"].notna().to_numpy()
        )
        tables.append(table[applies])
    if not tables:
        return pd.DataFrame(columns=_COLUMNS)
    return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)


def _checks(
    standards: Standards, tally: Tally, raters: pd.DataFrame
) -> Iterator[tuple[str, Floats | float, float, Estimate]]:
    """Each standard's name, bounds and estimate."""
    least: dict[str, Floats | float] = dict(standards.thresholds())
    shared = tally.meetings.shared
    if "naep" in standards.presets and standards.exact is None:
        peers = tally.meetings.ratings
        by_scale = np.array([NAEP_EXACT.get(scale.points, np.nan) for scale in peers.scales])
        naep = known_mean_by(peers.rater.codes, by_scale[peers.scale], len(raters))
        least["exact"] = np.fmax(naep, least.get("exact", np.nan))
    if "exact" in least:
        yield "exact", least["exact"], np.nan, _share(shared.ratings, tally.outcomes["exact"])
    if "exact_or_adjacent" in least:
        near = _share(shared.ratings, 1 - tally.outcomes["discrepant"])
        yield "exact_or_adjacent", least["exact_or_adjacent"], np.nan, near
    for name in sorted({"qwk", "correlation"} & least.keys(), reverse=True):
        yield name, least[name], np.nan, _coefficient(shared, name)
    if "validity_exact" in least:
        keyed, unknown = tally.validity, np.full(len(raters), np.nan)
        hits = (
            _share(keyed.ratings, keyed.outcomes["exact"]) if keyed else (unknown, unknown, unknown)
        )
        yield "validity_exact", least["validity_exact"], np.nan, hits
    bounds = [standards.thresholds().get(f"mean_square_{end}", np.nan) for end in ("low", "high")]
    for name in ("infit", "outfit") if np.isfinite(bounds).any() else ():
        value = raters[name].to_numpy()
        reach = np.exp(1.96 * np.sqrt(ratio(2, _enough(shared.shared_responses))))
        yield name, bounds[0], bounds[1], (value, value / reach, value * reach)


def _enough(responses: Floats) -> Floats:
    return np.where(responses >= _FEWEST, responses, np.nan)


def _share(ratings: Ratings, hits: Floats) -> Estimate:
    """Wilson's interval on the number of independent comparisons that the responses amount to."""
    known = np.isfinite(hits)
    rater, raters, hits = ratings.rater.codes[known], ratings.rater.size, hits[known]
    share, count = mean_by(rater, hits, raters), sum_by(rater, None, raters)
    totals = Groups.of(ratings.response.codes[known]).summed(rater, raters, hits - share[rater])
    responses = sum_by(totals.indices, None, raters)
    by_scatter = ratio(
        share * (1 - share) * count**2, sum_by(totals.indices, totals.data**2, raters)
    )
    # With few responses the scatter cannot be trusted to claim more than one apiece.
    worth = np.fmin(np.where(responses >= 20, np.fmax(by_scatter, responses), responses), count)
    return share, *wilson(share, np.where(responses >= _FEWEST, worth, np.nan))


def _coefficient(shared: Meetings, name: str) -> Estimate:
    """QWK or Pearson's r between a rater's scores and partners', with Fisher's interval."""
    score, unit = shared.ratings.share_of_range, shared.units[0]
    other, other_squared = (shared.partner_total(v) / shared.partners for v in (score, score**2))
    own_mean, other_mean = (mean_by(unit, v, 0)[unit] for v in (score, other))
    together, own, others, apart = (
        sum_by(shared.rater, v, shared.raters)
        for v in (
            (score - own_mean) * (other - other_mean),
            (score - own_mean) ** 2,
            other_squared - other_mean**2,
            (own_mean - other_mean) ** 2,
        )
    )
    divisor = (own + others + apart) / 2 if name == "qwk" else np.sqrt((own * others).clip(0))
    value = ratio(together, np.where(divisor > 1e-9, divisor, 0))
    z = np.arctanh(value.clip(-0.999, 0.999))
    reach = 1.96 / np.sqrt(_enough(shared.shared_responses) - 3)
    return value, np.tanh(z - reach), np.maximum(np.tanh(z + reach), value)
