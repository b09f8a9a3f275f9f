"""Jobs, timing one in a fresh process, and setting a figure beside its target.

Peak memory is that process's, with the interpreter, the libraries and the ratings in it. On Linux
a child inherits its parent's peak, so whatever holds ratings runs `apart`.
"""

import multiprocessing
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

LONG_RUN_SECONDS = 10  # a run this long is steady enough not to repeat
MOST_TIME, MOST_MEMORY = 3, 2
"""What any file or feature may cost, as multiples of a plain file's cost."""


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
        # Imported here to keep the parent small.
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


class Check(NamedTuple):
    """A figure, and the most that it may be or, with `is_floor`, the least."""

    label: str
    found: float
    target: float | None
    """None for a figure that is only reported."""
    unit: str
    detail: str = ""
    is_floor: bool = False

    @property
    def is_met(self):
        return self.found >= self.target if self.is_floor else self.found <= self.target

    def __str__(self):
        figure = f"{self.found:5.1f} {self.unit}"
        target, verdict = "no target", ""
        if self.target is not None:
            target = f"{'at least' if self.is_floor else 'at most'} {self.target}"
            verdict = "met" if self.is_met else "MISSED"
        return f"  {self.label:44}{figure:23}{target:13}{verdict:8}{self.detail}"


def in_time(label, ours, plain, most=MOST_TIME):
    return Check(label, ours / plain, most, "times as long", f"{ours:.2f} s against {plain:.2f}")


def beside_plain(label, ours, plain):
    """The checks of one `Cost` against another, in time and in memory."""
    sizes = f"{ours.megabytes:.0f} MB against {plain.megabytes:.0f}"
    yield in_time(label, ours.seconds, plain.seconds)
    yield Check("", ours.megabytes / plain.megabytes, MOST_MEMORY, "times the memory", sizes)


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def in_turns(*works, most=5):
    """The median seconds of each piece of work, when they take turns until that has taken long."""
    rounds = []
    while len(rounds) < most and sum(map(sum, rounds)) < LONG_RUN_SECONDS:
        rounds.append([seconds(work) for work in works])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def command(*arguments, fails_with=""):
    """The `Cost` of `raterlens` with these arguments, which must end as expected."""
    line = [sys.executable, "-m", "raterlens_dashboard.cli", *map(str, arguments)]
    start = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        said = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if bool(status) != bool(fails_with) or fails_with not in said:
        raise SystemExit(f"raterlens {arguments[0]} did not end as expected.\n{said}")
    return Cost(time.perf_counter() - start, peak_megabytes(usage))


def written(job, path):
    """The path, once the job's ratings are there as CSV."""
    apart(_write, job, path)
    return path


def _write(job, path):
    job.ratings().to_csv(path, index=False)


def peak_megabytes(usage=None):
    peak = (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def apart(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def measure(contender, job, repeats):
    """`contender` takes the ratings, and returns the work to be timed. Imports are left out."""
    return apart(_measure, contender, job, repeats)


def _measure(contender, job, repeats):
    contender(Job(200, 5, job.criteria).ratings())()
    run, times = contender(job.ratings()), []
    while len(times) < repeats and max(times, default=0) < LONG_RUN_SECONDS:
        times.append(seconds(run))
    return Cost(statistics.median(times), peak_megabytes())


def chosen_parts(parser, *parts):
    """The parts that the command line names, or else all, and its other options."""
    named = {part.__name__: part for part in parts}
    parser.add_argument("parts", nargs="*", help=", ".join(named))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(named):
        parser.error(f"no such part: {', '.join(unknown)}")
    return [named[name] for name in options.parts or named], options


def machine():
    """Two lines that say what the figures were measured on."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("raterlens", "numpy", "pandas"))
    python = f"Python {platform.python_version()}"
    load = f"load {os.getloadavg()[0]:.1f} (ratios hold only on a quiet machine)"
    return f"{os.cpu_count()} cores, {platform.machine()}, {python}, {load}\n{libraries}"


@contextmanager
def scratch():
    """A temporary folder. Commands and servers keep programmes there, and not with the user's."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RATERLENS_WORKSPACE"] = str(Path(folder, "workspace"))
        yield Path(folder)
