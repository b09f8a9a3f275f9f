"""The `raterlens` command. Each command imports its own libraries, so that --help is instant."""

import sys
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast, get_args

import typer
from typer import Argument, Option

import raterlens
from raterlens.errors import EmptyError, InputError
from raterlens.settings import Ignorable, Match, Method, Scales, Settings
from raterlens_dashboard import launch, terminal

if TYPE_CHECKING:
    from raterlens_dashboard.sources import Snapshot

# typer takes a Literal as a choice, but not a list of them.
Ignored = StrEnum("Ignored", get_args(Ignorable))  # type: ignore[misc]
Failure = StrEnum("Failure", ["flag", "standard"])

FAILED = 3
"""The exit status for --fail-on. Bad input gives 1, and a mistyped command 2."""

app = typer.Typer(
    help="Which raters are reliable, who agrees too well, and who judges something else.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


SettingsFile = Annotated[
    Path | None, Option(metavar="FILE", help="A settings file, as saved on the Data page.")
]
Query = Annotated[
    str | None, Option(metavar="SQL", help="The SELECT for a database; by default its only table.")
]
KeyFile = Annotated[
    Path | None, Option(metavar="FILE", help="The true scores of the validity papers.")
]
Force = Annotated[bool, Option("--force", help="Replace FILE if it exists.")]


@app.command()
def serve(
    source: Annotated[
        list[str] | None, Argument(help="Files, a folder or a database's URL; without any, a demo.")
    ] = None,
    query: Query = None,
    key: KeyFile = None,
    settings: SettingsFile = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="By default the first free one from 8501.")
    ] = None,
    host: Annotated[str, Option(help="Only this computer's own address.")] = launch.LOOPBACK,
) -> None:
    """Open the dashboard."""
    launch.require_loopback(host)
    port = launch.free_port(port)
    chosen = raterlens.load_settings(settings or Settings())
    if source:
        _require_a_start(source, query, key, chosen)
    elif query is not None or key is not None:
        raise InputError("--query and --key need a source of ratings.")
    launch.serve(source or [], settings, port, query, key)


@app.command()
def analyze(
    source: Annotated[list[str], Argument(help="Files of ratings, a folder or a database's URL.")],
    query: Query = None,
    key: KeyFile = None,
    settings: SettingsFile = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write every table there, and files for Facets.")
    ] = None,
    scale: Annotated[
        str | None, Option(metavar="POINTS", help="Every point, lowest first: weak,fair,good.")
    ] = None,
    method: Annotated[
        Method | None, Option(help="By default pairwise; jmle reproduces Facets.")
    ] = None,
    scales: Annotated[
        Scales | None, Option(help="Who owns a set of Rasch thresholds; by default inferred.")
    ] = None,
    match: Annotated[
        Match | None, Option(help="What must be equal to agree, with --scales rater.")
    ] = None,
    ignore: Annotated[
        list[Ignored] | None, Option(help="Compare ratings even where this facet differs.")
    ] = None,
    min_overlap: Annotated[
        int | None, Option(metavar="N", help="Shared responses for a pair to count in MIC and DAF.")
    ] = None,
    pass_mark: Annotated[
        float | None, Option(metavar="X", help="A mean score: list whose result is in doubt.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="TIME", help="Only ratings from then: '2026-06-01 14:30'.")
    ] = None,
    until: Annotated[
        str | None, Option(metavar="TIME", help="Only ratings up to then, or to that day's end.")
    ] = None,
    fail_on: Annotated[
        list[Failure] | None, Option(help=f"Exit with status {FAILED} if there is one. Repeatable.")
    ] = None,
) -> None:
    """Summarise the raters, and say who needs attention."""
    from raterlens_dashboard.exports import all_tables, for_facets, write_tables
    from raterlens_dashboard.intake import points
    from raterlens_dashboard.summary import failures, summary_lines

    chosen = raterlens.load_settings(settings or Settings())
    chosen = chosen if pass_mark is None else replace(chosen, pass_mark=pass_mark)
    if Failure.standard in (fail_on or ()) and not chosen.standards:
        raise InputError("--fail-on standard needs [standards] in a file given with --settings.")
    first, last = _moment(since, time.min), _moment(until, time.max)
    with terminal.progress("Reading the ratings"):
        ratings = raterlens.read(
            _one_or_all(source),
            query=query,
            key=key,
            settings=chosen,
            scale=None if scale is None else points(scale),
        )
        if first or last:
            ratings = ratings.select(since=first, until=last)
    with terminal.progress("Analysing") as step:
        result = raterlens.analyze(
            ratings,
            method=method,
            scales=scales,
            match=match,
            ignore=tuple(cast(Ignorable, facet.value) for facet in ignore) if ignore else None,
            min_overlap=min_overlap,
            progress=step,
        )
        # A mark typed here is refused where it cannot be used; the settings file's just waits.
        if pass_mark is not None:
            result.at_pass_mark(pass_mark)
        lines = list(summary_lines(result))
        if out is not None:
            step(1, "Writing the tables")
            inputs = [*source, str(key)] if key else source
            written = write_tables({**all_tables(result), **for_facets(result)}, out, *inputs)
            lines += ["", f"Wrote to {out}: {', '.join(path.name for path in written)}"]
    for line in lines:
        terminal.say(line)
    if failed := failures(result, [kind.value for kind in fail_on or ()]):
        terminal.say(f"Failed: {'; '.join(failed)}.", error=True)
        raise typer.Exit(FAILED)


@app.command()
def simulate(
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write.")],
    demo: Annotated[str, Option(help="operational, live, panel or classroom.")] = "operational",
    responses: Annotated[int | None, Option(min=1, help="Instead of the demo's number.")] = None,
    seed: Annotated[int, Option(min=0, help="Another seed gives other ratings.")] = 0,
    force: Force = False,
) -> None:
    """Write simulated ratings, with planted faults to find."""
    from raterlens.simulate import DEMOS
    from raterlens_dashboard.exports import csv_bytes, write_file

    if demo not in DEMOS:
        raise InputError(f"The demos are {', '.join(DEMOS)}; there is no {demo!r}.")
    if out.suffix.lower() != ".csv":
        raise InputError(f"Simulated ratings are written as CSV, so {out} must end in .csv.")
    chosen = DEMOS[demo]
    design = replace(chosen.design, responses=responses or chosen.design.responses)
    with terminal.progress("Simulating"):
        ratings = replace(chosen, design=design).ratings(seed)
        write_file(csv_bytes(ratings), out, replace=force)
    terminal.say(f"Wrote {len(ratings):,} simulated ratings to {out}. Planted in them:")
    for sentence in chosen.planted:
        terminal.say(f"  {sentence}")


@app.command()
def template(
    out: Annotated[Path, Option(metavar="FILE", help="The workbook to write.")],
    force: Force = False,
) -> None:
    """Write a workbook to type ratings into."""
    from raterlens_dashboard.exports import write_file
    from raterlens_dashboard.template import template_workbook

    if out.suffix.lower() != ".xlsx":
        raise InputError(f"The template is a workbook, so {out} must end in .xlsx.")
    write_file(template_workbook(), out, replace=force)
    terminal.say(f"Wrote {out}. Replace its example rows with your ratings.")


def _one_or_all(source: list[str]) -> str | list[str]:
    return source[0] if len(source) == 1 else source


def _moment(text: str | None, clock: time) -> datetime | None:
    """Only ISO 8601, since 01/06/2026 is two different days. A date alone gets `clock`."""
    if text is None:
        return None
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text.strip()), clock)
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"{text!r} is not a time; write it like 2026-06-01 14:30.") from None


def _require_a_start(
    source: list[str], query: str | None, key: Path | None, settings: Settings
) -> None:
    """A source that opens but cannot be read is served, since the Data page can correct it."""
    with terminal.progress("Reading the ratings"):
        problem = _correctable(_opened(source, query, key), settings)
    if problem:
        terminal.say(f"Not read yet: {problem}", error=True)


def _opened(source: list[str], query: str | None, key: Path | None) -> "Snapshot":
    from raterlens.reading import databases
    from raterlens.reading.keys import load_key
    from raterlens_dashboard.sources import Snapshot

    if key is not None:
        load_key(key)
    if len(source) == 1 and databases.is_database(source[0]):
        return Snapshot("The query's result", "", databases.fetch(source[0], query), key)
    if query is not None:
        raise InputError(databases.QUERY_NEEDS_A_DATABASE)
    return Snapshot("", "", _one_or_all(source), key)


def _correctable(source: "Snapshot", settings: Settings) -> str:
    try:
        source.read(settings)
    except EmptyError as error:
        return f"{error} Waiting for the first rating."
    except InputError as error:
        try:
            source.preview(settings)
        except InputError:
            raise error from None
        return f"{error} Put this right on the Data page."
    return ""


def main() -> None:
    try:
        app(prog_name="raterlens")
    except InputError as error:
        terminal.say(f"Error: {error}", error=True)
        sys.exit(1)


if __name__ == "__main__":
    main()
