"""A programme's plain rules on papers that have a key. Tolerances are in score points."""

from dataclasses import dataclass
from math import isfinite

from raterlens.errors import InputError

MOST_PAPERS = 200


@dataclass(frozen=True)
class SetRule:
    """A set is passed with `at_least` `of` its papers within `tolerance` of the key.

    It holds on each criterion. A longer set needs the same share.
    """

    at_least: int = 7
    of: int = 10
    tolerance: float = 0
    limit: float | None = None
    """If given, one score further than this from the key fails the set."""

    def __post_init__(self) -> None:
        _require_part("at_least", self.at_least, "of", self.of)
        _require_points("tolerance", self.tolerance)
        if self.limit is not None:
            _require_points("limit", self.limit)
            if self.limit < self.tolerance:
                raise InputError("A rule's limit cannot be less than its tolerance.")

    def exact(self) -> "SetRule":
        """The rule with no tolerance or limit."""
        return SetRule(self.at_least, self.of)

    def __str__(self) -> str:
        close = f"within {_points(self.tolerance)}" if self.tolerance else "exact"
        limit = "" if self.limit is None else f", and none more than {_points(self.limit)} off"
        return f"{self.at_least} of {self.of} {close}{limit}"


@dataclass(frozen=True)
class RollingRule:
    """A rater is stopped when `misses` of their `last` validity reads are out of `tolerance`.

    A read is out if any of its criteria is, or has a condition code.
    """

    misses: int = 3
    last: int = 10
    tolerance: float = 1

    def __post_init__(self) -> None:
        _require_part("misses", self.misses, "last", self.last)
        _require_points("tolerance", self.tolerance)

    def exact(self) -> "RollingRule":
        """The rule with no tolerance."""
        return RollingRule(self.misses, self.last, 0)

    def __str__(self) -> str:
        off = f"more than {_points(self.tolerance)} from" if self.tolerance else "different from"
        return f"{self.misses} of the last {self.last} {off} the key"


RULES: dict[str, type[SetRule | RollingRule]] = {
    "practice": SetRule,
    "qualification": SetRule,
    "calibration": SetRule,
    "rolling": RollingRule,
}
"""The fields of `Settings` that hold a rule. Each is a section of the settings file."""


def _require_part(part_name: str, part: int, whole_name: str, whole: int) -> None:
    for name, count in ((part_name, part), (whole_name, whole)):
        if isinstance(count, bool) or not isinstance(count, int) or not 1 <= count <= MOST_PAPERS:
            raise InputError(f'A rule\'s "{name}" must be a whole number from 1 to {MOST_PAPERS}.')
    if part > whole:
        raise InputError(f"A rule cannot count {part} of {whole} papers.")


def _require_points(name: str, points: float) -> None:
    is_number = isinstance(points, int | float) and not isinstance(points, bool)
    if not (is_number and isfinite(points) and points >= 0):
        raise InputError(f"A rule's {name} must be a number of points, 0 or more.")


def _points(size: float) -> str:
    return f"{size:g} point{'' if size == 1 else 's'}"
