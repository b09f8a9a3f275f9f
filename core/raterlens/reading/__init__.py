"""Files, uploads and DataFrames to one validated `Ratings`."""

from collections.abc import Sequence

from raterlens.ratings import Ratings
from raterlens.reading.assembly import assemble
from raterlens.reading.layouts import guess_layout
from raterlens.reading.scales import StatedScale
from raterlens.reading.sources import Source, load

__all__ = ["Source", "read"]


def read(
    source: Source | Ratings,
    *,
    scale: Sequence[str | float] | None = None,
    name: str | None = None,
) -> Ratings:
    """Read ratings from a path, a DataFrame, or the bytes of an upload called `name`.

    `scale` lists every grade or number that a rater could give, lowest first; by default it is
    inferred from the scores. Raises `InputError`, naming the cause, if no ratings can be read.
    """
    if isinstance(source, Ratings):
        return source
    stated = None if scale is None else StatedScale.of(scale)
    table = max(load(source, name), key=len)
    return assemble(table, guess_layout(table, stated), stated)
