"""How close the estimates come to the truth, on simulated pools.

python benchmarks/calibration.py [--pools N]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import raterlens
from raterlens.simulate import Design, Fault, simulate

FAULTS = (Fault("severe", 1), Fault("lenient", 2), Fault("erratic", 3), Fault("central", 4))
SOUND = Design(responses=4000, raters=20)
DESIGNS = {
    "alike raters": SOUND,
    "varied raters": replace(SOUND, variety=2),
    "4 of 20 faulty": replace(SOUND, faults=FAULTS),
    "4 of 20 faulty, 4 criteria": replace(SOUND, faults=FAULTS, criteria=tuple("ABCD")),
    "4 of 20 faulty, quarter read twice": replace(SOUND, faults=FAULTS, read_twice=0.25),
    "100 varied raters": Design(responses=20_000, raters=100, variety=2),
}


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def figures(design, seed):
    pool = simulate(design, seed)
    result = raterlens.analyze(raterlens.read(pool.ratings))
    scores, true_score = result.responses, pool.responses["true_score"]
    raters, reliability = result.raters, pool.raters["reliability"]
    missed = scores["calibrated"] - true_score
    return {
        "raw RMSE": rms(scores["raw"] - true_score),
        "calibrated RMSE": rms(missed),
        "covered": (missed.abs() < 1.96 * scores["se"]).mean(),
        "reliability RMSE": rms(raters["reliability"] - reliability),
        "guessing the mean": reliability.std(ddof=0),
        "interval covers": reliability.between(
            raters["reliability_low"], raters["reliability_high"]
        ).mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pools", type=int, default=20)
    pools = parser.parse_args().pools
    table = {
        name: pd.DataFrame(figures(design, seed) for seed in range(pools)).mean()
        for name, design in DESIGNS.items()
    }
    print(pd.DataFrame(table).T.round(3).to_string())


if __name__ == "__main__":
    main()
