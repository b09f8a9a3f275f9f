"""Each command, page, report and file format, on a classroom file and on 400,000 ratings.

python benchmarks/interfaces.py [PART ...] [--port N]
"""

import argparse
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

import pandas as pd
import xlwt

import browsing
import raterlens
from measuring import chosen_parts
from raterlens.facets import write_specification
from raterlens.pseudonyms import pseudonymise
from raterlens.simulate import DEMOS
from raterlens_dashboard.reports.feedback import Feedback
from raterlens_dashboard.reports.quality import quality_report
from raterlens_dashboard.reports.subject import Subject
from raterlens_dashboard.reports.workbook import workbook
from speed import LARGE

PAGES = {
    "": "Overview",
    "queue": "Review queue",
    "daily": "Daily figures",
    "leaderboard": "Leaderboard",
    "rater?name={rater}": "One rater",
    "validity": "Validity papers",
    "standards": "Standards",
    "candidates": "Candidates",
    "linking": "Linking",
    "reports": "Reports",
    "data": "Data",
    "machines": "Rating machines",
    "reliability": "Reliability",
    "clusters": "Clusters",
    "rasch": "Rasch",
}
REPORTS = {
    "quality report": quality_report,
    "one rater's feedback": lambda made: Feedback(made).page(made.result.raters.index[0]),
    "everyone's feedback": lambda made: Feedback(made).archive(),
    "workbook": workbook,
    "pseudonyms": lambda made: pseudonymise(made.result.ratings),
}
MOST_ROWS = {"xls": 64_000, "ods": 8_000}
"""The first is near the format's limit; the second is as much as odfpy writes in seconds."""


class Case(NamedTuple):
    frame: pd.DataFrame
    path: Path
    port: int


def seconds(work, *arguments):
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def show(label, taken, unit, unit_name):
    print(f"  {label:28}{taken:7.2f} s{taken / unit:7.1f} times {unit_name}", flush=True)


def commands(case):
    """Commands, each in a new process"""
    python = partial(subprocess.run, check=True, capture_output=True, cwd=case.path.parent)
    responses = len(case.frame) // 16  # the default demo has 16 ratings for each
    lines = {
        "--help": ["--help"],
        "analyze": ["analyze", case.path],
        "analyze --out": ["analyze", case.path, "--out", "tables"],
        "simulate": ["simulate", "--out", "simulated.csv", "--responses", str(responses)],
    }
    unit = median(seconds(python, [sys.executable, "-c", "import pandas"]) for _ in range(3))
    show("import pandas", unit, unit, "itself")
    for label, line in lines.items():
        taken = seconds(python, [sys.executable, "-m", "raterlens_dashboard.cli", *line])
        show(label, taken, unit, "importing pandas")


def pages(case):
    """Pages: seconds, times an empty page with one chart, and times one with as many parts"""
    with browsing.browser() as context:
        began = perf_counter()
        with browsing.empty_app(case.path.parent, case.port + 1) as empty:
            browsing.open_tab(context, empty, "Empty")[0].close()
            started, began = perf_counter() - began, perf_counter()
            with browsing.dashboard(case.path, case.port) as address:
                browsing.open_tab(context, address, "Overview")[0].close()
                show("serve, to its first page", perf_counter() - began, started, "the empty app")
                _each_page(context, case, address, cache(partial(_empty_page, context, empty)))


def _each_page(context, case, address, empty):
    print(f"  {'':22}" + "".join(f"{kind:>22}" for kind in browsing.Visits._fields))
    for parts in ((1, 0), (2, 1)):
        _show_visits("Empty", parts, empty(*parts), empty)
    criteria = case.frame["criterion"].unique()
    for turn, (path, title) in enumerate(PAGES.items()):
        url = f"{address}/{path.format(rater=case.frame['rater'].iloc[0])}"
        visits, parts = browsing.visits(context, url, title, criteria[turn % len(criteria)])
        _show_visits(title, parts, visits, empty)


def _empty_page(context, address, charts, tables):
    """Median seconds for a page that holds only so many charts and tables, of three numbers."""
    url = f"{address}/?charts={charts}&tables={tables}"
    rounds = [browsing.visits(context, url, "Empty", "A")[0] for _ in range(3)]
    return [median(kind) for kind in zip(*rounds, strict=True)]


def _show_visits(title, parts, visits, empty):
    charts, tables = parts
    compared = zip(visits, empty(1, 0), empty(max(charts, 1), tables), strict=True)
    cells = (f"{ours:8.2f} s{ours / one:5.1f}x{ours / like:5.1f}x" for ours, one, like in compared)
    print(f"  {title:16}{charts:3}+{tables:<2}{''.join(cells)}", flush=True)


def reports(case):
    """Reports, after the analysis"""
    ratings = raterlens.read(case.frame)
    subject = Subject(raterlens.analyze(ratings))
    unit = seconds(raterlens.analyze, ratings)
    show("analysis", unit, unit, "itself")
    for label, make in REPORTS.items():
        show(label, seconds(make, subject), unit, "the analysis")


def formats(case):
    """Reading each format; the ratio is for each rating"""
    raterlens.read(case.path)
    unit = seconds(pd.read_csv, case.path) / len(case.frame)
    for suffix, write in WRITERS.items():
        frame, path = case.frame[: MOST_ROWS.get(suffix)], case.path.with_stem("copy")
        write(frame, path := path.with_suffix(f".{suffix}"))
        taken = seconds(raterlens.read, str(path))
        show(f"{suffix}, {len(frame):,} ratings", taken, unit * len(frame), "pandas.read_csv")


def _write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Ratings")
    for row, cells in enumerate([list(frame), *frame.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def _write_sqlite(frame, path):
    with closing(sqlite3.connect(path)) as connection:
        frame.to_sql("ratings", connection, index=False)


def _write_facets(frame, path):
    ratings = raterlens.read(frame)
    path.write_text(write_specification(ratings, ratings.settings), encoding="utf-8")


WRITERS = {
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "parquet": pd.DataFrame.to_parquet,
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
    "xls": _write_xls,
    "ods": partial(pd.DataFrame.to_excel, index=False),
    "facets.txt": _write_facets,
    "sqlite": _write_sqlite,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8650, help="this and the next are used")
    parts, options = chosen_parts(parser, commands, pages, reports, formats)
    for frame in (DEMOS["classroom"].ratings(), LARGE.ratings()):
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(path := Path(folder, "ratings.csv"), index=False)
            for part in parts:
                print(f"\n{part.__doc__}: {len(frame):,} ratings", flush=True)
                part(Case(frame, path, options.port))


if __name__ == "__main__":
    main()
