"""Files, uploads and DataFrames to one validated `Ratings`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from raterlens.ratings import Ratings
from raterlens.reading.assembly import assemble
from raterlens.reading.keywords import with_keywords
from raterlens.reading.layouts import guess_layout
from raterlens.reading.previews import Preview, preview
from raterlens.reading.scoring import Scoring
from raterlens.reading.sources import Source, load
from raterlens.settings_file import SettingsSource

__all__ = ["Preview", "Source", "preview", "read"]


def read(
    source: Source | Ratings,
    *,
    scale: Sequence[str | float] | None = None,
    name: str | None = None,
    settings: SettingsSource | None = None,
    **choices: Any,
) -> Ratings:
    """Read ratings from a path, a DataFrame, or the bytes of an upload called `name`.

    `scale` lists every grade or number that a rater could give, lowest first; by default it is
    inferred from the scores. `settings` is a `Settings` or the path of a settings file, and any
    field of `Choices` may be given as a keyword, which overrides it.

    Raises `InputError`, naming the cause, if no ratings can be read.
    """
    if isinstance(source, Ratings):
        return source
    settings = with_keywords(settings, choices | {"scale": scale})
    stated = Scoring.of(settings.read)
    table = max(load(source, name, settings.read.sheets), key=len)
    layout = guess_layout(table, settings.read, stated)
    return replace(assemble(table, layout, stated), layout=layout.name, settings=settings)
