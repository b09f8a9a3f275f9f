"""How close the estimates come to the truth, on simulated pools.

python benchmarks/calibration.py [--pools N]
"""

from dataclasses import replace

import numpy as np

import raterlens
from averaging import FAULTS, print_means
from raterlens.simulate import Design, simulate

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


if __name__ == "__main__":
    print_means(__doc__, DESIGNS, figures, 3)
