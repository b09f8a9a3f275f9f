"""Files, databases and DataFrames to one validated `Ratings`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from raterlens.choices import NOT_A_SCALE, ORIGIN, Choices
from raterlens.errors import InputError
from raterlens.plan import Plan, as_plan
from raterlens.ratings import Ratings
from raterlens.reading import limits
from raterlens.reading.apply.cells import Cells
from raterlens.reading.apply.keys import KeySource, load_key, with_key
from raterlens.reading.apply.ratings import apply
from raterlens.reading.previews import Preview, preview
from raterlens.reading.settled import settled
from raterlens.reading.sources import databases
from raterlens.reading.sources.databases import QUERY_NEEDS_A_DATABASE, fetch, is_database
from raterlens.reading.sources.opening import Source, files_in, load
from raterlens.reading.sources.stacking import stacked
from raterlens.reading.sources.workbooks import SIGNATURES as WORKBOOK_SIGNATURES
from raterlens.reading.suggest.proposal import begin, propose
from raterlens.reading.table import Table
from raterlens.reading.widening import Misfit, misfits
from raterlens.settings import Settings
from raterlens.settings_file import SettingsSource, load_settings

__all__ = ["Preview", "Source", "preview", "read"]
# For a program that follows a source as it changes.
__all__ += ["WORKBOOK_SIGNATURES", "databases", "files_in", "is_database", "limits", "load_key"]
__all__ += ["Misfit", "misfits", "settled"]
# For one that shows how a source was read.
__all__ += ["ORIGIN"]

_MANY_RATINGS = 200_000

Progress = Callable[[float, str], None]


def read(
    source: Source | Ratings,
    *,
    scale: Sequence[str | float] | str | None = None,
    plan: Plan | None = None,
    name: str | None = None,
    query: str | None = None,
    key: KeySource | None = None,
    settings: SettingsSource | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Ratings:
    """The ratings in a source, with the `plan` by which they were read and what was `set_aside`.

    Args:
        source: A path, a folder, a list of files, a DataFrame, a database's URL, or an upload.
        scale: Every grade or number that a rater could give, lowest first, or a text such as
            "0 to 9 in steps of 0.5". By default it is inferred.
        plan: A plan to follow exactly, such as an earlier `ratings.plan`. Nothing is guessed.
        name: What to call an upload in messages.
        query: The SELECT to run on a database. Without it, the only table is read.
        key: A file or DataFrame with the true scores of validity papers.
        settings: A `Settings`, or the path of a settings file.
        progress: Called with the share of the steps that are done, and the next step.
        **choices: Any field of `Choices`, such as `columns={"Who": "rater"}`, `engines=["AI"]`
            or `accept=True`. It outranks the same field of `settings` and of `plan`.

    Raises:
        QuestionError: The source can be read in two ways. Its `plan` is the proposal.
        InputError: No ratings can be read. The message names the cause.

    Example:
        >>> ratings = read(b"essay,marker,mark\\n1,Ann,3\\n1,Bo,4\\n")
        >>> ratings.plan.columns
        (('essay', 'response'), ('marker', 'rater'), ('mark', 'score'))
    """
    # Facets' files are read with the reader's own steps, so they cannot be imported before it.
    from raterlens.facets import find_specification, open_specification

    key_table = None if key is None else load_key(key)
    if isinstance(source, Ratings):
        return with_key(source, key_table)
    settings = load_settings(settings or Settings())
    given = {k: value for k, value in (choices | {"scale": scale}).items() if value is not None}
    stated = (settings.read if plan is None else as_plan(plan)).changed(**given)
    if scale is not None and not stated.scale:
        raise InputError(NOT_A_SCALE)
    settings = replace(settings, read=Choices(**vars(stated)))
    if is_database(source):
        source, name = fetch(str(source), query), name or "The query's result"
    elif query is not None:
        raise InputError(QUERY_NEEDS_A_DATABASE)
    if specification := find_specification(source, name):
        if not stated.ordered:
            raise InputError("A Facets specification has ordered scores. Give labels as a table.")
        ratings = with_key(open_specification(specification, settings), key_table)
        settings = ratings.settings
    else:
        exact = None if plan is None else as_plan(stated)
        ratings = _from_tables(
            source, name, stated, key_table, progress or (lambda *_: None), exact
        )
        # Arrow keeps the memory that it has freed, which for millions of names is a gigabyte.
        if len(ratings) > _MANY_RATINGS:
            pa.default_memory_pool().release_unused()
    read_with = replace(settings.read, engines=ratings.plan.engines or stated.engines)
    return replace(ratings, settings=replace(settings, read=read_with))


def _from_tables(
    source: Source,
    name: str | None,
    stated: Choices,
    key: Table | None,
    progress: Progress,
    plan: Plan | None,
) -> Ratings:
    progress(0, "Reading the rows")
    tables = load(source, name, stated)
    if plan is not None:
        return apply(Cells.of(stacked(tables), plan), plan, key)
    rows = sum(map(len, tables))
    progress(1 / 3, f"Finding the layout of {rows:,} rows")
    proposal = propose(*begin(tables, stated))
    progress(2 / 3, f"Checking {rows:,} rows")
    proposal.with_rows(has_key=key is not None).with_scales()
    if proposal.draft.doubts and not stated.accept:
        raise proposal.question()
    return proposal.applied(key)
