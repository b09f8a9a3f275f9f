"""Both estimates against a general optimiser on the likelihood written out rating by rating."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq, minimize
from scipy.special import logsumexp

from frames import analyze, by_rater, chances, rasch_frame, rating_pairs

OWNERS = {
    "shared": [],
    "criterion": ["criterion"],
    "task": ["task"],
    "item": ["task", "criterion"],
    "rater": ["rater"],
}
SCORES = np.arange(1, 5)


def coded(frame, scales):
    """Each facet and the owner of thresholds as numbers, and the score as a category from 0."""
    table = frame.drop(columns="score").apply(lambda column: pd.factorize(column, sort=True)[0])
    owner = frame.groupby(OWNERS[scales]).ngroup() if OWNERS[scales] else 0
    return table.assign(owner=owner, score=frame["score"] - 1)


def centred(free):
    """The last of each row is whatever makes its sum 0."""
    return np.concatenate([free, -free.sum(-1, keepdims=True)], -1)


@pytest.fixture(scope="module")
def small():
    return rasch_frame(
        [0.5, -0.6, 0, 0.1], 25, 3, tasks=(0.2, -0.2), criteria=(0.3, -0.3), thresholds=(-1, 0, 1)
    ).sample(frac=0.9, random_state=0)


@pytest.mark.parametrize("scales", OWNERS)
def test_pairwise_maximises_the_conditional_likelihood(small, scales):
    table = coded(small, scales)
    first, second = (pd.DataFrame(side) for side in zip(*rating_pairs(table), strict=True))
    readers = table.groupby(["response", "task", "criterion"])["score"].transform("size")
    weight = 1 / (readers[first["Index"]].to_numpy() - 1)
    other = (first["score"] + second["score"]).to_numpy()[:, None] - np.arange(4)
    a, b = first.to_records(), second.to_records()

    def cost(point):
        severity, thresholds = point[:4], centred(point[4:].reshape(-1, 2))
        own, partner = (np.log(chances(-severity[s.rater], thresholds[s.owner])) for s in (a, b))
        both = own + np.take_along_axis(partner, other.clip(0, 3), 1)
        both[(other < 0) | (other > 3)] = -np.inf
        prior = (severity @ severity + (np.diff(thresholds) ** 2).sum()) / (2 * 5**2)
        return prior - weight @ (both[np.arange(len(a)), a.score] - logsumexp(both, 1))

    best = minimize(cost, np.zeros(6 + 2 * table["owner"].max())).x
    result = analyze(small, scales=scales)
    assert np.allclose(result.raters["severity"], best[:4], atol=1e-3)
    thresholds = centred(best[4:].reshape(-1, 2)).ravel()
    assert np.allclose(result.rasch.categories["threshold"].dropna(), thresholds, atol=1e-3)


def joint_fit(table):
    """Measures by facet, thresholds by owner, and each rating's chances."""
    facets = ("response", "rater", "task", "criterion")
    codes = {name: column.to_numpy() for name, column in table.items()}
    ends = np.cumsum([codes[f].max() + (f == "response") for f in facets])

    def unpack(point):
        ability, *others, free = np.split(point, ends)
        measures = dict(zip(facets, [ability, *map(centred, others)], strict=True))
        logit = ability[codes["response"]] - sum(measures[f][codes[f]] for f in facets[1:])
        thresholds = centred(free.reshape(-1, 2))
        return measures, thresholds, chances(logit, thresholds[codes["owner"]])

    def cost(point):
        return -np.log(unpack(point)[2][np.arange(len(table)), codes["score"]]).sum()

    return unpack(minimize(cost, np.zeros(ends[-1] + 2 + 2 * codes["owner"].max())).x)


@pytest.mark.parametrize("scales", OWNERS)
def test_jmle_gives_table_7_of_the_joint_likelihood(small, scales):
    frame = small[~small.groupby("response")["score"].transform("mean").isin([1, 4])]
    table = coded(frame.reset_index(drop=True), scales)
    measures, thresholds, p = joint_fit(table)
    report = analyze(frame, method="jmle", scales=scales).rasch
    assert np.allclose(report.categories["threshold"].dropna(), thresholds.ravel(), atol=1e-3)

    deviation = SCORES - (p @ SCORES)[:, None]
    w, fourth = ((p * deviation**power).sum(1) for power in (2, 4))
    squared = deviation[np.arange(len(p)), table["score"]] ** 2
    terms = {"n": 1, "w": w, "squared": squared, "z2": squared / w}
    terms = pd.DataFrame(terms | {"infit": fourth - w**2, "outfit": fourth / w**2 - 1})
    for facet, measure in measures.items():
        ours, total = report.facets[facet], terms.groupby(table[facet]).sum()
        assert np.allclose(ours["measure"], measure, atol=1e-3)
        assert np.allclose(ours["se"], total["w"] ** -0.5, atol=1e-3)
        for name, top, bottom in (("infit", "squared", "w"), ("outfit", "z2", "n")):
            mean_square, q = total[top] / total[bottom], total[name] ** 0.5 / total[bottom]
            assert np.allclose(ours[name], mean_square, atol=2e-3)
            z = (mean_square ** (1 / 3) - 1) * 3 / q + q / 3
            assert np.allclose(ours[f"{name}_z"], z, atol=5e-3)

    pairs = [(a.rater, b.rater, p[a.Index] @ p[b.Index]) for a, b in rating_pairs(table)]
    expected = [np.mean([c for *two, c in pairs if rater in two]) for rater in range(4)]
    assert np.allclose(report.raters["exact_expected"], expected, atol=1e-3)

    by_scale = [chances(measures["response"], row) @ SCORES for row in thresholds]
    fair = np.average(by_scale, axis=0, weights=np.bincount(table["owner"]))
    assert np.allclose(report.facets["response"]["fair_average"], fair, atol=1e-3)


def test_jmle_separation_follows_the_formulas(small):
    result = analyze(small, method="jmle")
    measure, se = result.raters["severity"], result.raters["severity_se"]
    rmse, weight = np.sqrt((se**2).mean()), se**-2
    true_sd = np.sqrt(measure.var(ddof=0) - rmse**2)
    right = {
        "rmse": rmse,
        "true_sd": true_sd,
        "separation": true_sd / rmse,
        "strata": (4 * true_sd / rmse + 1) / 3,
        "separation_reliability": true_sd**2 / measure.var(ddof=0),
        "chi_square": weight @ measure**2 - (weight @ measure) ** 2 / weight.sum(),
        "chi_square_df": 3,
    }
    assert {name: result.summary[name] for name in right} == pytest.approx(right)


def test_jmle_places_an_extreme_response_and_lets_it_move_nobody():
    frame = rasch_frame([0.5, -0.5, 0], 60, 3)[["response", "rater", "score"]]
    perfect = by_rater(R0000=[4], R0001=[4], R0002=[4]).assign(response="top")
    without, result = (analyze(f, method="jmle") for f in (frame, pd.concat([frame, perfect])))
    figures = ["severity", "severity_se", "fair_average", "infit", "outfit"]
    pd.testing.assert_frame_equal(without.raters[figures], result.raters[figures])
    before, after = (
        r.summary["exact_expected"] * r.summary["opportunities"] for r in (without, result)
    )
    assert after - before == pytest.approx(3)

    severity = result.raters["severity"].to_numpy()
    thresholds = result.rasch.categories["threshold"].dropna().to_numpy()
    right = brentq(lambda b: (chances(b - severity, thresholds) @ SCORES).sum() - 11.7, -20, 20)
    row = result.rasch.facets["response"].loc["top"]
    assert row["extreme"]
    assert row["measure"] == pytest.approx(right, abs=1e-3)
