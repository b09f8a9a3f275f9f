"""How many times as rich in badly scored responses the review queue is as a random draw.

python benchmarks/review_queue.py [--pools N]
"""

import argparse
from dataclasses import replace

import pandas as pd

import raterlens
from raterlens.simulate import Design, Fault, simulate

FAULTS = (Fault("severe", 1), Fault("lenient", 2), Fault("erratic", 3), Fault("central", 4))
FAULTY = Design(responses=4000, raters=20, faults=FAULTS)
DESIGNS = {
    "4 of 20 faulty": FAULTY,
    "4 of 20 faulty, quarter read twice": replace(FAULTY, read_twice=0.25),
    "1 of 20 erratic": replace(FAULTY, faults=FAULTS[2:3]),
    "all sound": replace(FAULTY, faults=()),
}


def lifts(design, seed):
    pool = simulate(design, seed)
    result = raterlens.analyze(raterlens.read(pool.ratings))
    truth, queue, ratings = pool.responses["true_score"], result.queue["response"], pool.ratings
    missed = (ratings["score"] - ratings["response"].map(truth).astype(float)).abs()
    bad = {
        "mean off by 1": (result.responses["raw"] - truth).abs() >= 1,
        "a score off by 1.5": missed.groupby(ratings["response"]).max() >= 1.5,
    }
    tops = {"tenth of queue": len(queue) // 10, "tenth of responses": len(truth) // 10}
    return {
        (kind, top): is_bad[queue[:size]].sum() / (size * is_bad.mean())
        for kind, is_bad in bad.items()
        for top, size in tops.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pools", type=int, default=20)
    pools = parser.parse_args().pools
    table = {
        name: pd.DataFrame(lifts(design, seed) for seed in range(pools)).mean()
        for name, design in DESIGNS.items()
    }
    print(pd.DataFrame(table).T.round(1).to_string())


if __name__ == "__main__":
    main()
