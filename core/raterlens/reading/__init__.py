"""Files, uploads and DataFrames to one validated `Ratings`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from raterlens.errors import InputError
from raterlens.ratings import Ratings
from raterlens.reading.assembly import assemble
from raterlens.reading.databases import fetch, is_database
from raterlens.reading.joining import joined, opened
from raterlens.reading.keywords import with_keywords
from raterlens.reading.layouts import guess_layout
from raterlens.reading.previews import Preview, preview
from raterlens.reading.sheet import Sheet
from raterlens.reading.sources import Source
from raterlens.settings_file import SettingsSource

__all__ = ["Preview", "Source", "preview", "read"]


def read(
    source: Source | Ratings,
    *,
    scale: Sequence[str | float] | None = None,
    name: str | None = None,
    query: str | None = None,
    settings: SettingsSource | None = None,
    **choices: Any,
) -> Ratings:
    """Read ratings from a path, a DataFrame, a database's URL, or an upload called `name`.

    `query` is the SELECT to run on a database; without it, the only table is read.

    `scale` lists every grade or number that a rater could give, lowest first; by default it is
    inferred from the scores. `settings` is a `Settings` or the path of a settings file, and any
    field of `Choices` may be given as a keyword, which overrides it.

    Raises `InputError`, naming the cause, if no ratings can be read.
    """
    if isinstance(source, Ratings):
        return source
    settings = with_keywords(settings, choices | {"scale": scale})
    if is_database(source):
        source, name = fetch(str(source), query), name or "The query's result"
    elif query is not None:
        raise InputError("A query needs one database as its source, such as sqlite:///scores.db.")
    # Imported here because a specification's ratings come back through this function.
    from raterlens.facets import files, opening

    if specification := files.find_specification(source, name):
        return opening.open_specification(specification, settings)
    table = joined(opened(source, name, settings.read.sheets), settings.read)
    sheet = Sheet.of(table, settings.read)
    layout = guess_layout(sheet)
    return replace(assemble(table, layout, sheet.scoring), layout=layout.name, settings=settings)
