"""Time RaterLens's whole analysis beside raschpy's Rasch fit alone, on the same ratings.

Each is timed in a fresh process, after a small warm-up that leaves imports out of the figure.
Peak memory is that process's, with the interpreter, libraries and ratings in it.
"""

import argparse
import multiprocessing
import os
import platform
import resource
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

POINTS = 6
LONG_RUN_SECONDS = 10  # a run this long is steady enough not to repeat


class Job(NamedTuple):
    responses: int
    raters: int
    criteria: int

    def ratings(self) -> "pd.DataFrame":
        # Imported here to keep the parent small: on Linux a child inherits its peak memory.
        from raterlens.simulate import Design, simulate

        criteria = tuple(f"C{number + 1}" for number in range(self.criteria))
        design = Design(self.responses, self.raters, criteria=criteria, points=POINTS)
        return simulate(design, seed=1).ratings


class Cost(NamedTuple):
    seconds: float
    megabytes: float


JOBS = {
    "rubric": Job(5_000, 50, 4),
    "holistic": Job(20_000, 100, 1),
    "large": Job(50_000, 300, 4),
}
Contender = Callable[["pd.DataFrame"], Callable[[], object]]


def whole_analysis(frame: "pd.DataFrame", method: str) -> Callable[[], object]:
    import raterlens

    def run() -> object:
        result = raterlens.analyze(raterlens.read(frame), method=method)
        return result.raters, result.flags, dict(result.summary)

    return run


def raschpy_fit(frame: "pd.DataFrame") -> Callable[[], object]:
    """Reshaping the ratings to the layout that raschpy needs is not counted against it."""
    from raschpy import MFRM

    warnings.simplefilter("ignore")
    table = frame.pivot(index=["rater", "response"], columns="criterion", values="score") - 1
    return lambda: MFRM(table, max_score=POINTS - 1).calibrate(model="global")


def measure(contender: Contender, job: Job, repeats: int) -> Cost:
    contender(Job(200, 5, job.criteria).ratings())()
    run, times = contender(job.ratings()), []
    while len(times) < repeats and max(times, default=0) < LONG_RUN_SECONDS:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Cost(statistics.median(times), peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def measure_apart(contender: Contender, job: Job, repeats: int) -> Cost:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, contender, job, repeats).result()


def compare(name: str, repeats: int, alone: bool) -> None:
    job = JOBS[name]
    print(f"\n{name}: {2 * job.responses * job.criteria:,} ratings, {job}")
    peer = None if alone else measure_apart(raschpy_fit, job, repeats)
    if peer:
        print(_row("raschpy, fit only", peer), flush=True)
    for method in ("pairwise", "jmle"):
        ours = measure_apart(partial(whole_analysis, method=method), job, repeats)
        ratio = f"{peer.seconds / ours.seconds:7.1f}x raschpy's speed" if peer else ""
        print(_row(f"RaterLens, {method}", ours) + ratio, flush=True)


def _row(label: str, cost: Cost) -> str:
    return f"  {label:20}{cost.seconds:8.3f} s{cost.megabytes:7.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--repeats", type=int, default=5, help="the median is shown")
    parser.add_argument("--alone", action="store_true", help="leave raschpy out")
    args = parser.parse_args()
    libraries = ["raterlens", "numpy", "pandas", *([] if args.alone else ["raschpy"])]
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in libraries))
    for name in args.jobs:
        compare(name, max(args.repeats, 1), args.alone)


if __name__ == "__main__":
    main()
