"""Each feature through the library, the command and its page, beside a plain analysis."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import browsing
import raterlens
from measuring import Job, command, in_time, in_turns, seconds
from raterlens.simulate import Design, Engine, Fault, simulate
from raterlens_dashboard.workspace.config import Config
from raterlens_dashboard.workspace.store.folder import keep, of_source

_FAULTS = (Fault("lenient", 2, size=0.9), Fault("erratic", 3), Fault("drift", 4))
_CRITERIA = ("Content", "Structure", "Style")
SIZES = {
    "classroom": Design(30, 5, None, _CRITERIA, points=4, pace=200, faults=_FAULTS[:1]),
    "million": Design(
        responses=77_000,
        raters=400,
        criteria=_CRITERIA,
        tasks=("Argument", "Narrative"),
        uneven=0.3,
        validity=20,
        third_reads="anyone",
        read_types=True,
        teams=20,
        pace=60,
        faults=_FAULTS,
    ),
}
MOST_FOR_A_VISIT = 2


class Files(NamedTuple):
    plain: Path
    """As many ratings as `scores` has, with nothing else."""
    scores: Path
    logged: Path
    """The same as `scores`, with a log in its programme."""
    engines: Path
    later: Path
    """Another year, in which a tenth of the responses are old ones."""

    @classmethod
    def of(cls, design, folder):
        """The files in this folder, which are written unless an earlier part has done so."""
        files = cls(*(folder / f"{name}.csv" for name in cls._fields))
        if folder.exists():
            return files
        folder.mkdir()
        scores = simulate(design, seed=1).ratings
        plain = Job(len(scores) // 6, design.raters, criteria=3, points=design.points).ratings()
        frames = plain, scores, scores, _with_engine(design), _a_year_on(scores)
        for path, frame in zip(files, frames, strict=True):
            frame.to_csv(path, index=False)
        keep_a_log(files.logged, scores)
        return files


def _with_engine(design):
    """About as many ratings, of which the engine gives one for each paper and criterion."""
    reads = design.reads or design.raters
    responses = design.responses * reads // (reads + 1)
    return simulate(replace(design, responses=responses, engines=(Engine("Engine"),))).ratings


def _a_year_on(scores):
    is_old = scores["response"].factorize()[0] % 10 == 0
    return scores.assign(response=scores["response"].where(is_old, "N" + scores["response"]))


def keep_a_log(path, scores):
    """Gives the file a programme, in whose log three raters were retrained at half time."""
    programme = of_source(Config((str(path),)))
    programme.create(path.name, raterlens.Settings())
    time = pd.to_datetime(scores["time"]).median().floor("s").to_pydatetime()
    for rater in sorted(scores["rater"].unique())[1:4]:
        programme.add(raterlens.Entry(rater, "retrained", time, ("lenient",)))


def _analysis(path, **choices):
    return raterlens.analyze(raterlens.read(path, **choices))


def _finals(files):
    result = _analysis(files.scores)
    return result.finals, result.outcomes, result.queue


def _engines(files):
    result = _analysis(files.engines, engines=["Engine"])
    return result.engines, result.engine_shifts, result.engines_by("criterion")


def _comparing(files):
    return raterlens.compare(raterlens.read(files.scores), raterlens.read(files.later)).raters


def _workspace(files):
    """An upload is kept, opened again and followed up."""
    upload = (files.logged.name, files.logged.read_bytes())
    kept = keep(Config(), "Kept", [upload], raterlens.Settings())
    log = of_source(Config((str(files.logged),))).log()
    return raterlens.analyze(kept.ratings()).follow_up(log)


class Feature(NamedTuple):
    library: Callable
    line: str
    """The command, whose second word names the file that is served for the page."""
    page: str
    analyses: int = 1
    """How many it needs. To follow up a log, the later reads are analysed on their own."""


FEATURES = {
    "Verdicts": Feature(lambda f: _analysis(f.scores).flags, "analyze scores", "leaderboard"),
    "Back-read lists": Feature(
        lambda f: _analysis(f.scores).to_back_read(100), "analyze scores", ""
    ),
    "Finals": Feature(_finals, "analyze scores --pass-mark 2.5", "candidates"),
    "Comparing": Feature(_comparing, "compare scores later", "compare", analyses=2),
    "Engines": Feature(_engines, "analyze engines --engine Engine", "engines"),
    "Workspace": Feature(_workspace, "analyze logged", "", analyses=2),
}


def library(files):
    """From the file to the feature's tables."""
    _analysis(files.plain)
    for name, feature in FEATURES.items():
        plain, ours = in_turns(partial(_analysis, files.plain), partial(feature.library, files))
        yield in_time(name, ours, plain * feature.analyses)


def commands(files):
    @cache
    def taken(line):
        return command(*(files._asdict().get(word, word) for word in line.split())).seconds

    for name, feature in FEATURES.items():
        yield in_time(name, taken(feature.line), taken("analyze plain") * feature.analyses)


def pages(files, context, empty, port):
    """The first visit, with the analysis made and nothing else."""
    for source in dict.fromkeys(feature.line.split()[1] for feature in FEATURES.values()):
        options = ["--engine", "Engine"] if source == "engines" else []
        with browsing.dashboard(getattr(files, source), port, *options) as address:
            browsing.first_visit(context, f"{address}/reports")
            for name, feature in FEATURES.items():
                if feature.line.split()[1] == source:
                    yield from _page(name, f"{address}/{feature.page}", files, context, empty)


def _page(name, url, files, context, empty):
    """Where the page must wait for further analyses, so does what it is compared with."""
    tab, taken = browsing.open_tab(context, url)
    with tab:
        unit = browsing.first_visit(context, empty)
        if name == "Comparing":
            plain = seconds(_analysis, files.plain)
            yield in_time(name, _compared(tab, files.later), unit + 2 * plain)
            return
    if name == "Workspace":
        yield in_time("Following up the log", taken, unit + seconds(_analysis, files.plain))
        taken = browsing.first_visit(context, url)
    yield in_time(name, taken, unit, MOST_FOR_A_VISIT)


def _compared(tab, later):
    """The seconds from the upload of the later year until its comparison with that in view."""
    tab.get_by_role("combobox", name="Earlier ratings").click()
    tab.get_by_role("option", name="The ratings in view").click()
    tab.get_by_text("The earlier files").wait_for(state="detached")
    browsing.drawn(tab)
    browsing.start_clock(tab)
    tab.get_by_test_id("stMain").locator("input[type=file]").set_input_files(later)
    return browsing.drawn(tab, "Download the workbook")
