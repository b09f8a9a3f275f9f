"""The columns and figures that every analysis has, in order. What cannot be known is NaN."""

RATERS = (
    *("ratings", "responses", "shared", "checked", "opportunities", "group", "mean", "sd", "level"),
    *("exact", "adjacent", "discrepant", "exact_expected", "rasch_kappa", "kappa", "qwk"),
    *("severity", "severity_se", "fair_average", "infit", "outfit"),
    *("mic", "daf", "rit", "cluster", "daf_in_cluster"),
    *("reliability", "reliability_low", "reliability_high", "error_of_measurement"),
    *("retest", "retest_responses"),
    *("typical_error", "typical_error_se", "rank", "rank_low", "rank_high", "compared_group"),
    *("validity_reads", "validity_exact", "validity_adjacent", "validity_bias", "pace", "status"),
)
PERSONAL = (
    *("severity", "severity_se", "fair_average", "infit", "outfit", "mic", "daf", "rit"),
    *("cluster", "daf_in_cluster", "reliability", "reliability_low", "reliability_high"),
    *("error_of_measurement", "typical_error", "typical_error_se", "rank", "rank_low", "rank_high"),
)
"""The rater columns that pass judgement on a person."""
COMPARATIVE = (
    *("level", "exact", "adjacent", "discrepant", "exact_expected", "rasch_kappa", "kappa", "qwk"),
    "compared_group",
    *PERSONAL,
)
"""The rater columns that need a partner."""
PAIRS = (
    *("rater", "partner", "responses", "n", "exact", "adjacent", "discrepant", "exact_expected"),
    *("rasch_kappa", "kappa", "qwk", "correlation", "disattenuated"),
)
SUMMARY = (
    *("ratings", "responses", "raters", "shared_responses", "linked_groups", "opportunities"),
    *("exact", "adjacent", "discrepant", "kappa", "qwk"),
    *("alpha_nominal", "alpha_ordinal", "alpha_interval", "icc1", "icc2", "icc3"),
    *("exact_expected", "rasch_kappa", "se_inflation"),
    *("response_reliability", "response_reliability_deflated"),
    *("rmse", "true_sd", "separation", "strata", "separation_reliability"),
    *("chi_square", "chi_square_df", "chi_square_p", "converged"),
    *("mean_correlation", "clusters", "compared_groups", "verdicts_converged"),
    *("validity_reads", "validity_exact", "validity_adjacent", "validity_bias"),
)
