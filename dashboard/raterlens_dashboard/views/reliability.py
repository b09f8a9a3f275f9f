"""How much of each rater's scoring is signal, by each estimate."""

import pandas as pd

from raterlens import Analysis
from raterlens_dashboard.views import attention, leaderboard, ranges
from raterlens_dashboard.views.common.export import Export
from raterlens_dashboard.views.common.glossary import Term, term
from raterlens_dashboard.views.common.sentences import reason

WHY_ESTIMATES_DIFFER = {
    "mic": "The rater's average correlation with colleagues. It holds their errors too, so it "
    "understates the best raters and flatters the weakest.",
    "daf": "Takes colleagues' errors out, using trios who all share work. With little overlap it "
    "is unsteady and can pass 1, which is out of range, not excellent.",
    "rit": "Compares the rater with the mean of the other readers, corrected for that mean's "
    "error. It assumes that those readers are of average quality.",
    "reliability": "The same quantity as DAF, estimated from all the ratings at once. It still "
    "works when each response has two readers, so go by this one.",
}
_NOISY = ("erratic", "apart", "reversed")
ESTIMATES = ("reliability", "mic", "daf", "rit")
_SHARES_OF_VARIANCE = ("daf", "rit", "daf_in_cluster", "daf_from_mic", "daf_mean")


def unidentified(result: Analysis) -> str:
    """Why there is no pooled estimate, where the lead sentence rests on another."""
    why = reason(result, "reliability")
    if result.raters["reliability"].notna().any() or why in _reliability_range(result):
        return ""
    return why


def noise_flags(result: Analysis) -> pd.DataFrame:
    """The flags that bear on reliability."""
    return result.flags[result.flags["kind"].isin(_NOISY)]


def lead(result: Analysis) -> str:
    """The range of the raters' reliability, and whose disagreements to go through."""
    otherwise = "Nobody is flagged as inconsistent, and a low figure alone is no reason to act."
    step = attention.next_step(
        result, noise_flags(result), "Go through the widest disagreements with {}", otherwise
    )
    return f"{_reliability_range(result)} {step}"


def estimates(result: Analysis) -> pd.DataFrame:
    """Each rater's reliability by each estimate: group by group, the most reliable first."""
    table = leaderboard.ranked(result).sort_values(
        ["reliability", "mic"], ascending=False, kind="stable"
    )
    table = table.sort_values("compared_group", kind="stable")
    columns = [*leaderboard.divisions(result), "reliability", "reliability_low", "reliability_high"]
    columns += ["retest"] if table["retest"].notna().any() else []
    return in_range(table[[*columns, "error_of_measurement", "mic", "daf", "rit", "shared"]])


def triads(result: Analysis) -> pd.DataFrame:
    """MIC and DAF over the triads of each rater who has any."""
    return in_range(result.triads[result.triads["triads"] > 0])


def is_out_of_range(values: pd.Series) -> pd.Series:
    """Whether each value is no share of variance. The margin forgives rounding at 1."""
    return (values > 1 + 1e-9) | (values < 0)


def in_range(table: pd.DataFrame) -> pd.DataFrame:
    """The table with impossible reliabilities moved to a remark, where none can sort on top."""
    table, remark = table.copy(), pd.Series("", table.index, dtype="str")
    for key in table.columns.intersection(list(_SHARES_OF_VARIANCE)):
        if (out := is_out_of_range(table[key])).any():
            remark[out] += table[key][out].map(f", {term(key).label} {{:.3f}}".format)
            table[key] = table[key].mask(out)
    return table.assign(remark=remark.str.replace("^,", "Out of range:", regex=True))


def _reliability_range(result: Analysis) -> str:
    table = estimates(result)
    known, among = ranges.judged(result, ranges.unflattered(result, table["reliability"]))
    if result.summary["compared_groups"] > 1 and (
        spans := ranges.ends_by_group(result, known, ".0%")
    ):
        return (
            "This much of the variation in a rater's scores reflects real differences in the "
            f"work{among}: {spans}. The rest is noise."
        )
    if len(known) > 1:
        return (
            f"Between {ranges.ends(known, '.0%')} of the variation in a rater's scores reflects "
            f"real differences in the work{among}. The rest is noise."
        )
    known, among = ranges.judged(result, table["mic"])
    if len(known) < 3:
        return f"Reliability cannot be estimated here. {reason(result, 'reliability')}"
    return (
        f"Raters' scores correlate between {ranges.ends(known, '.2f')} with their "
        f"colleagues'{among}. These ratings cannot show how much of the gap to 1 is a rater's own "
        "noise."
    )


_TRIAD_STATISTICS = {
    "mean": "mean",
    "median": "median",
    "sd": "SD",
    "min": "lowest",
    "max": "highest",
    "skewness": "skewness",
}

TERMS = {
    "reliability": Term(
        "Reliability", "The share of the differences in scores that is real, from 0 to 1."
    ),
    "reliability_low": Term("95% from", "The lower end of the reliability's 95% interval."),
    "reliability_high": Term("95% to", "The upper end of the reliability's 95% interval."),
    "error_of_measurement": Term(
        "Error of measurement (points)", "How far, in points, chance moves the score of a response."
    ),
    "retest": Term("Test-retest", "The correlation between the rater's own two readings."),
    "mic": Term("MIC", "Mean inter-correlation: the rater's average correlation with the others."),
    "daf": Term("DAF", "Dis-attenuation formula: reliability worked out from trios of raters."),
    "rit": Term("r_it", "Reliability from the correlation with the other raters' mean."),
    "daf_from_mic": Term("DAF from MICs", "DAF recovered from the raters' MICs alone."),
    "daf_in_cluster": Term("DAF in cluster", "DAF among the raters of the same cluster only."),
    "triads": Term("Triads", "Trios with this rater in which every pair shares enough.", "count"),
    **{
        f"{estimate}_{key}": Term(f"{estimate.upper()} {word}", f"Over the rater's triads: {word}.")
        for estimate in ("mic", "daf")
        for key, word in _TRIAD_STATISTICS.items()
    },
    "correlation": Term("Correlation", "How alike two raters order whole papers, up to 1."),
    "mean_correlation": Term("Mean correlation", "How alike raters order the work, up to 1."),
    "disattenuated": Term(
        "Dis-attenuated", "The correlation with chance error removed. 1: they judge the same thing."
    ),
    "retest_responses": Term("Read again", "Responses that the rater scored twice.", "count"),
}
EXPORTS = {
    "triads": Export("Triads", "MIC and DAF over each rater's trios."),
}
