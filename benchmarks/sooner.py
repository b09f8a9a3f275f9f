"""How many papers a faulty rater scores before a flag, on simulated days that are watched.

python benchmarks/sooner.py [--days N] [--seed N] [DESIGN ...]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

import raterlens
from raterlens.simulate import Design, Fault, simulate

RATERS, PAPERS, BETWEEN_LOOKS = 30, 400, 20
FAULTS = {
    "severe": Fault("severe", 1, 0.7),
    "central": Fault("central", 2),
    "erratic": Fault("erratic", 3, 2.5),
    "random": Fault("school", 4, 1.0),
    "constant": Fault("central", 5, 1.0),
    "late severe": Fault("drift", 6, 0.7),
}
CHECKS_AT_A_LOOK = RATERS * BETWEEN_LOOKS // 20


@dataclass(frozen=True)
class Checks:
    second_reads: float = 0
    keys: float = 0
    engine: bool = False
    back_reads: bool = False


DESIGNS = {
    "all read twice": Checks(second_reads=1),
    "15% twice, 5% keyed": Checks(second_reads=0.15, keys=0.05),
    "1% twice, 10% keyed": Checks(second_reads=0.01, keys=0.1),
    "beside an engine": Checks(engine=True),
    "5% back-read as asked": Checks(back_reads=True),
}


def scoring_day(checks, rng):
    """The ratings, with how many papers into the day each came, and each paper's true score."""
    keys = round(PAPERS * checks.keys)
    design = Design(
        responses=round(RATERS * (PAPERS - keys) / (1 + checks.second_reads)) + keys,
        raters=RATERS,
        read_twice=checks.second_reads,
        validity=keys,
        read_types=True,
        pace=60,
        faults=tuple(FAULTS.values()),
    )
    pool = simulate(design, rng)
    table = pool.ratings.astype({"response": "str", "rater": "str", "read_type": "str"})
    table["papers"] = table.groupby("rater")["time"].rank(pct=True) * PAPERS
    table["time"] = pd.Timestamp("2026-06-01") + pd.to_timedelta(table["papers"].round(1), "min")
    return table, pool.responses["true_score"]


def second_opinion(reads, truth, rng, **columns):
    seen = truth[reads["response"]].to_numpy() + rng.normal(0, 0.4, len(reads))
    return reads.assign(score=np.rint(seen).clip(1, 6), **columns)


def play(name, seed):
    """Each rater's status at each look."""
    checks, rng = DESIGNS[name], np.random.default_rng(seed)
    table, truth = scoring_day(checks, rng)
    if checks.engine:
        table = pd.concat([table, second_opinion(table, truth, rng, rater="Engine")])
    statuses = {}
    for papers in range(BETWEEN_LOOKS, PAPERS + 1, BETWEEN_LOOKS):
        so_far = table[table["papers"] <= papers].drop(columns="papers")
        result = raterlens.analyze(raterlens.read(so_far, engines=["Engine"] * checks.engine))
        statuses[papers] = result.raters["status"].filter(like="R")
        if checks.back_reads:
            asked = table[table["response"].isin(result.to_back_read(CHECKS_AT_A_LOOK)["response"])]
            checked = second_opinion(asked, truth, rng, rater="Leader", read_type="backread")
            # A leader who sees the first score lets some near misses stand.
            stands = ((checked["score"] - asked["score"]).abs() == 1) & (
                rng.random(len(asked)) < 0.3
            )
            checked["score"] = checked["score"].mask(stands, asked["score"])
            table = pd.concat([table, checked], ignore_index=True)
    return name, figures(pd.DataFrame(statuses).T)


def figures(statuses):
    flagged, found = statuses == "flagged", {}
    for place, name in enumerate(FAULTS):
        onset = PAPERS // 2 * name.startswith("late")
        looks = flagged.index[flagged.iloc[:, place] & (flagged.index > onset)]
        found[name] = looks[0] - onset if len(looks) else np.inf
    sound = statuses.iloc[:, len(FAULTS) :]
    return found | {
        "a sound rater ever flagged": (sound == "flagged").any(axis=None),
        "faulty ever fine": (statuses.iloc[:, : len(FAULTS) - 1] == "fine").any().mean(),
        "sound fine at the end": (sound.iloc[-1] == "fine").mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", help=", ".join(DESIGNS))
    parser.add_argument("--days", type=int, default=40)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.seed * 10_000, options.seed * 10_000 + options.days)
    with ProcessPoolExecutor(options.workers) as workers:
        jobs = zip(*product(options.designs or DESIGNS, seeds), strict=True)
        names, rows = zip(*workers.map(play, *jobs), strict=True)
    days = pd.DataFrame(rows, names).astype(float).groupby(level=0, sort=False)
    print(f"Median papers until flagged\n{days.median()[list(FAULTS)].to_string()}")
    print(
        f"\n% of days or of raters\n{(100 * days.mean().drop(columns=list(FAULTS))).round(1).to_string()}"
    )


if __name__ == "__main__":
    main()
