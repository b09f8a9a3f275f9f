"""The `raterlens` command. Each command imports its own libraries, so that --help is instant."""

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, cast, get_args

import typer
from typer import Argument, Option

import raterlens
from raterlens.errors import InputError
from raterlens.settings import Ignorable, Match, Method, Scales, Settings
from raterlens_dashboard import launch, terminal

# typer takes a Literal as a choice, but not a list of them.
Ignored = StrEnum("Ignored", get_args(Ignorable))  # type: ignore[misc]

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
Force = Annotated[bool, Option("--force", help="Replace FILE if it exists.")]


@app.command()
def serve(
    source: Annotated[
        list[Path] | None, Argument(help="Files of ratings, or a folder; without any, a demo.")
    ] = None,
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
        _require_a_start(source, chosen)
    launch.serve(source or [], settings, port)


@app.command()
def analyze(
    source: Annotated[list[Path], Argument(help="Files of ratings, or a folder of them.")],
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
) -> None:
    """Summarise the raters, and say who needs attention."""
    from raterlens_dashboard.exports import for_facets, write_tables
    from raterlens_dashboard.intake import points
    from raterlens_dashboard.summary import summary_lines

    with terminal.progress("Reading the ratings"):
        ratings = raterlens.read(
            source[0] if len(source) == 1 else source,
            settings=settings,
            scale=None if scale is None else points(scale),
        )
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
        lines = list(summary_lines(result, pass_mark))
        if out is not None:
            step(1, "Writing the tables")
            tables = result.tables()
            if pass_mark is not None:
                tables["pass_mark"] = result.at_pass_mark(pass_mark)
            written = write_tables({**tables, **for_facets(result)}, out, *source)
            lines += ["", f"Wrote to {out}: {', '.join(path.name for path in written)}"]
    for line in lines:
        terminal.say(line)


@app.command()
def simulate(
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write.")],
    demo: Annotated[str, Option(help="operational, panel or classroom.")] = "operational",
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


def _require_a_start(source: list[Path], settings: Settings) -> None:
    """A source that opens but cannot be read is served, since the Data page can correct it."""
    from raterlens_dashboard.sources import Paths

    paths = Paths(tuple(source))
    try:
        with terminal.progress("Reading the ratings"):
            paths.read(settings)
    except InputError as error:
        try:
            paths.preview(settings)
        except InputError:
            raise error from None
        terminal.say(f"Not read yet: {error} Put this right on the Data page.", error=True)


def main() -> None:
    try:
        app(prog_name="raterlens")
    except InputError as error:
        terminal.say(f"Error: {error}", error=True)
        sys.exit(1)


if __name__ == "__main__":
    main()
