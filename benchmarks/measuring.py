"""Jobs, and timing one in a fresh process after a warm-up that leaves imports out.

Peak memory is that process's, with the interpreter, the libraries and the ratings in it.
"""

import multiprocessing
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

LONG_RUN_SECONDS = 10  # a run this long is steady enough not to repeat


class Job(NamedTuple):
    responses: int
    raters: int
    criteria: int = 1
    reads: int | None = 2
    points: int = 6
    tasks: int = 0
    linking: int = 0
    chain: bool = False
    """Each rater meets only the one before and the one after."""
    pace: float | None = None

    def ratings(self):
        # Imported here to keep the parent small: on Linux a child inherits its peak memory.
        from raterlens.simulate import Design, simulate

        design = Design(
            self.responses,
            self.raters,
            self.reads,
            criteria=tuple(f"C{number + 1}" for number in range(self.criteria)),
            tasks=tuple(f"T{number + 1}" for number in range(self.tasks)),
            every_task=False,
            points=self.points,
            linking=self.linking,
            pace=self.pace,
        )
        frame = simulate(design, seed=1).ratings
        if self.chain:
            link = frame["response"].factorize()[0] * (self.raters - 1) // self.responses
            turn = frame.groupby(["response", "criterion"]).cumcount()
            frame["rater"] = "R" + (link + turn).astype(str)
        return frame


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def row(self, label, remark=""):
        return f"  {label:44}{self.seconds:8.3f} s{self.megabytes:7.0f} MB  {remark}"


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def apart(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def measure(contender, job, repeats):
    """`contender` takes the ratings, and returns the work to be timed."""
    return apart(_measure, contender, job, repeats)


def _measure(contender, job, repeats):
    contender(Job(200, 5, job.criteria).ratings())()
    run, times = contender(job.ratings()), []
    while len(times) < repeats and max(times, default=0) < LONG_RUN_SECONDS:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return Cost(statistics.median(times), peak_megabytes())


def chosen_parts(parser, *parts):
    """The parts that the command line names, or else all, and its other options."""
    named = {part.__name__: part for part in parts}
    parser.add_argument("parts", nargs="*", help=", ".join(named))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(named):
        parser.error(f"no such part: {', '.join(unknown)}")
    return [named[name] for name in options.parts or named], options
