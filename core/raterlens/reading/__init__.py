"""Files, uploads and DataFrames to one validated `Ratings`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from raterlens.errors import InputError
from raterlens.ratings import Ratings
from raterlens.reading.assembly import assemble
from raterlens.reading.databases import QUERY_NEEDS_A_DATABASE, fetch, is_database
from raterlens.reading.joining import joined
from raterlens.reading.keys import KeySource, load_key, with_key
from raterlens.reading.keywords import with_keywords
from raterlens.reading.layouts import guess_layout
from raterlens.reading.previews import Preview, preview
from raterlens.reading.sheet import Sheet
from raterlens.reading.sources import Source, load
from raterlens.reading.table import Table
from raterlens.settings import Settings
from raterlens.settings_file import SettingsSource

if TYPE_CHECKING:
    from raterlens.analysis import Progress

__all__ = ["Preview", "Source", "preview", "read"]


def read(
    source: Source | Ratings,
    *,
    scale: Sequence[str | float] | None = None,
    name: str | None = None,
    query: str | None = None,
    key: KeySource | None = None,
    settings: SettingsSource | None = None,
    progress: "Progress | None" = None,
    **choices: Any,
) -> Ratings:
    """Read ratings from a path, a DataFrame, a database's URL, or an upload called `name`.

    `query` is the SELECT to run on a database; without it, the only table is read. `key` is a
    file or DataFrame with the true scores of validity papers.

    `scale` lists every grade or number that a rater could give, lowest first; by default it is
    inferred from the scores. `settings` is a `Settings` or the path of a settings file, and any
    field of `Choices` may be given as a keyword, which overrides it. `progress` is called with
    the share of the steps that are done, and the next step.

    Raises `InputError`, naming the cause, if no ratings can be read.
    """
    key_table = None if key is None else load_key(key)
    if isinstance(source, Ratings):
        return with_key(source, key_table)
    settings = with_keywords(settings, choices | {"scale": scale})
    if is_database(source):
        source, name = fetch(str(source), query), name or "The query's result"
    elif query is not None:
        raise InputError(QUERY_NEEDS_A_DATABASE)
    # Imported here because a specification's ratings come back through this function.
    from raterlens.facets import files, opening

    if specification := files.find_specification(source, name):
        return with_key(opening.open_specification(specification, settings), key_table)
    return _from_tables(source, name, settings, key_table, progress or (lambda *_: None))


def _from_tables(
    source: Source, name: str | None, settings: Settings, key: Table | None, progress: "Progress"
) -> Ratings:
    progress(0, "Reading the rows")
    table = joined(load(source, name, settings.read.sheets), settings.read)
    progress(1 / 3, f"Finding the layout of {len(table):,} rows")
    sheet = Sheet.of(table, settings.read)
    layout = guess_layout(sheet)
    progress(2 / 3, f"Checking {len(table):,} rows")
    ratings = assemble(table, layout, sheet.scoring, key)
    return replace(ratings, layout=layout.name, settings=settings)
