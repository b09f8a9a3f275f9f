"""RaterLens's speed: beside raschpy, as the data grows, and on awkward designs.

python benchmarks/speed.py [PART ...] [--repeats N]
"""

import argparse
import os
import platform
import tempfile
import time
import warnings
from functools import partial
from importlib.metadata import version
from pathlib import Path

from measuring import Cost, Job, apart, chosen_parts, measure, peak_megabytes

LARGE = Job(50_000, 300, 4)
BESIDE_RASCHPY = {
    "5,000 responses, 50 raters, 4 criteria": Job(5_000, 50, 4),
    "20,000 responses, 100 raters, 1 score": Job(20_000, 100),
    "50,000 responses, 300 raters, 4 criteria": LARGE,
}
DESIGNS = {
    "36,000 responses, 11,000 raters at random": Job(36_000, 11_000),
    "36,000 responses, 11,000 raters in a chain": Job(36_000, 11_000, chain=True),
    "110 raters read all of 1,000 responses": Job(1_000, 110, reads=None),
    "200 linking papers, 300 raters, 20,000 in all": Job(20_000, 300, linking=200),
    "40 tasks, 20,000 responses, 100 raters": Job(20_000, 100, tasks=40),
    "0-100 scale, 20,000 responses, 100 raters": Job(20_000, 100, points=101),
}


def whole_analysis(source, method="pairwise"):
    import raterlens

    def run():
        result = raterlens.analyze(raterlens.read(source), method=method)
        return result.raters, result.flags, dict(result.summary)

    return run


def raschpy_fit(frame):
    """Reshaping the ratings to the layout that raschpy needs is not counted against it."""
    from raschpy import MFRM

    warnings.simplefilter("ignore")
    table = frame.pivot(index=["rater", "response"], columns="criterion", values="score") - 1
    return lambda: MFRM(table, max_score=5).calibrate(model="global")


def peer(repeats):
    """Our whole analysis beside raschpy's Rasch fit alone."""
    for label, job in BESIDE_RASCHPY.items():
        theirs = measure(raschpy_fit, job, repeats)
        print(label, theirs.row(f"raschpy {version('raschpy')}"), sep="\n")
        for method in ("pairwise", "jmle"):
            ours = measure(partial(whole_analysis, method=method), job, repeats)
            print(ours.row(method, f"{theirs.seconds / ours.seconds:.1f} times as fast"))


def growth(repeats):
    """Ten times the ratings, by 300 raters on 4 criteria."""
    last = None
    for responses in (5_000, 50_000, 500_000):
        cost = measure(whole_analysis, LARGE._replace(responses=responses), repeats)
        remark = f"{cost.seconds / last.seconds:.1f} times the last" if last else ""
        print((last := cost).row(f"{8 * responses:,} ratings", remark))


def designs(repeats):
    """Designs that are hard for other tools."""
    large = measure(whole_analysis, LARGE, repeats)
    for label, job in DESIGNS.items():
        cost = measure(whole_analysis, job, repeats)
        print(cost.row(label, f"{cost.seconds / large.seconds:.1f} times the 400,000-rating job"))


def ten_million(_):
    """Ten million ratings with their times, from a CSV file to results."""
    for criteria in (4, 1):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "ratings.csv")
            apart(_write, Job(5_000_000 // criteria, 300, criteria, pace=60), path)
            print(apart(_from_file, path).row(f"{criteria} to a read"))


def _write(job, path):
    job.ratings().to_csv(path, index=False)


def _from_file(path):
    start = time.perf_counter()
    whole_analysis(path)()
    return Cost(time.perf_counter() - start, peak_megabytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="the median is shown")
    parts, options = chosen_parts(parser, peer, growth, designs, ten_million)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in ("raterlens", "numpy", "pandas")))
    for part in parts:
        print(f"\n{part.__doc__}", flush=True)
        part(max(options.repeats, 1))


if __name__ == "__main__":
    main()
