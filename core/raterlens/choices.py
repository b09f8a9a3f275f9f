"""What a user can say about a source, where the guess would be wrong or there can be none."""

from dataclasses import dataclass
from typing import Literal, get_args

from raterlens.errors import InputError, require_one_of

Layout = Literal[
    "row per rating",
    "column per criterion",
    "column per rater",
    "row per rater",
    "reads in a row",
    "sheet per rater",
]
ColumnRole = Literal[
    "response",
    "rater",
    "score",
    "task",
    "criterion",
    "time",
    "team",
    "reading",
    "read_type",
    "true_score",
    "ignore",
]
Points = tuple[str | float, ...]


@dataclass(frozen=True)
class Choices:
    """Whatever is left unsaid is guessed. Mappings are pairs, so that choices can key a cache."""

    layout: Layout | None = None
    columns: tuple[tuple[str, ColumnRole], ...] = ()
    """A column's name and its role. In a wide layout, each column of scores is a "score"."""
    sheets: tuple[str, ...] = ()
    """The sheets of a workbook to read."""
    positions: bool = False
    """The raters' columns are positions, such as first and second read, and not people."""
    engines: tuple[str, ...] = ()
    """The raters that are automated scorers. They are evidence, but set no standard."""
    scale: Points = ()
    """Every point of the scale, lowest first."""
    scales: tuple[tuple[str, Points], ...] = ()
    """The same for one criterion or task, by its name."""
    missing: Points = ()
    """Codes that mean no score was given."""
    conditions: Points = ()
    """Codes that mean the response could not be scored, such as blank or off-topic."""
    day_first: bool | None = None
    """Whether 01/02/2026 is in February."""

    def __post_init__(self) -> None:
        if self.layout is not None:
            require_one_of("layout", self.layout, get_args(Layout))
        for column, role in self.columns:
            require_one_of(f'The role of "{column}"', role, get_args(ColumnRole))
        if not isinstance(self.positions, bool) or not isinstance(self.day_first, bool | None):
            raise InputError("positions and day_first must be true or false.")
