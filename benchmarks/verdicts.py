"""How often each flag is raised rightly and wrongly, on simulated pools whose truth is known.

python benchmarks/verdicts.py [--pools N] [--seed N] [DESIGN ...]
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product

import pandas as pd

import raterlens
from raterlens.simulate import Design, Fault, simulate

CRITERIA = ("Ideas", "Structure", "Language", "Mechanics")
HOLISTIC = Design(responses=4000, raters=20, pace=90)
DESIGNS = {
    "holistic": HOLISTIC,
    "4 criteria": replace(HOLISTIC, responses=3000, criteria=CRITERIA),
    "2 tasks": replace(HOLISTIC, responses=2000, tasks=("Essay", "Letter")),
    "everyone reads all": Design(responses=250, raters=13, reads=None, pace=90),
    "4 raters": Design(responses=800, raters=4, pace=90),
    "4 points": replace(HOLISTIC, points=4),
    "3 points": replace(HOLISTIC, points=3),
    "skewed": replace(HOLISTIC, skew=-1.0),
    "uneven workloads": replace(HOLISTIC, uneven=0.6),
    "quarter read twice": replace(HOLISTIC, responses=8000, read_twice=0.25),
    "linking papers": replace(HOLISTIC, linking=30),
    "third reads": replace(HOLISTIC, third_reads="anyone"),
    "adjudicators": replace(HOLISTIC, third_reads="adjudicators"),
    "100 raters": Design(responses=20_000, raters=100, pace=90),
}
# What is planted in rater 1, and the flag that it should raise.
CASES = {
    "sound": (None, None),
    "precise": (Fault("precise", 1, size=0.3), None),
    "weak batch": (Fault("weak_batch", 1), None),
    "machine": (Fault("machine", 1), "machine"),
    "severe": (Fault("severe", 1), "severe"),
    "lenient": (Fault("lenient", 1), "lenient"),
    "central": (Fault("central", 1), "central"),
    "erratic": (Fault("erratic", 1), "erratic"),
    "drift": (Fault("drift", 1), "drift"),
    "halo": (Fault("halo", 1), "halo"),
    "one criterion": (Fault("severe", 1, criterion="Ideas"), "criterion_bias"),
    "one task": (Fault("severe", 1, task="Essay"), "task_bias"),
}


def applies(design, case):
    if case in ("halo", "one criterion"):
        return bool(design.criteria)
    if case == "weak batch":
        return design.reads is not None
    return case != "one task" or bool(design.tasks)


def trial(name, case, pools, seed):
    """Shares of pools with the right flag, and with any flag that should not be there."""
    fault, right = CASES[case]
    if case == "machine" and DESIGNS[name].reads is None:
        # Among many readers of one paper, a copier follows one neighbour.
        fault = replace(fault, partner=2)
    design = replace(DESIGNS[name], faults=(fault,) if fault else ())
    caught, wrong, kinds = 0, 0, Counter()
    for pool in (simulate(design, seed * 10_000 + number) for number in range(pools)):
        flags = raterlens.analyze(raterlens.read(pool.ratings)).flags
        planted = pool.planted(fault.kind) if fault else []
        theirs = flags["rater"].isin(planted) | flags["partner"].isin(planted)
        is_right = theirs & (flags["kind"] == right)
        caught += is_right.any()
        wrong += (~is_right).any()
        kinds.update(flags["kind"][~is_right] + theirs[~is_right].map({True: "*", False: ""}))
    return name, case, caught / pools if right else None, wrong / pools, dict(kinds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", help=", ".join(DESIGNS))
    parser.add_argument("--pools", type=int, default=100)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    jobs = [
        (name, case, options.pools, options.seed)
        for name, case in product(options.designs or DESIGNS, CASES)
        if applies(DESIGNS[name], case)
    ]
    with ProcessPoolExecutor(options.workers) as workers:
        rows = list(workers.map(trial, *zip(*jobs, strict=True)))
    table = pd.DataFrame(rows, columns=["design", "case", "caught", "wrong", "kinds"])
    for title, column in (("Caught", "caught"), ("With a wrong flag", "wrong")):
        shares = table.pivot_table(column, "design", "case", sort=False) * 100
        print(f"\n{title}, % of {options.pools} pools\n{shares.round().to_string(na_rep='')}")
    print("\nThe wrong flags (* on the planted rater)")
    print(table[table["wrong"] > 0][["design", "case", "kinds"]].to_string(index=False))


if __name__ == "__main__":
    main()
