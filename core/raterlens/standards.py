"""A programme's own thresholds, and the published ones to start from."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from raterlens.errors import InputError, require_one_of

Preset = Literal["naep", "ets", "rasch"]

NAEP_EXACT = {2: 0.85, 3: 0.80, 4: 0.75, 5: 0.75, 6: 0.60}
"""By points on the scale. NAEP's technical documentation sets these for items, not raters."""
_PRESETS: dict[str, dict[str, float]] = {
    "ets": {"exact": 0.5, "exact_or_adjacent": 0.95, "qwk": 0.7, "correlation": 0.7},
    "rasch": {"mean_square_low": 0.5, "mean_square_high": 1.5},
}


@dataclass(frozen=True)
class Standards:
    """The least that a rater must reach. A figure given here replaces a preset's."""

    presets: tuple[Preset, ...] = ()
    exact: float | None = None
    exact_or_adjacent: float | None = None
    qwk: float | None = None
    correlation: float | None = None
    validity_exact: float | None = None
    mean_square_low: float | None = None
    mean_square_high: float | None = None
    """Bounds for infit and outfit."""

    def __post_init__(self) -> None:
        for preset in self.presets:
            require_one_of("each preset", preset, get_args(Preset))
        for name, value in self._own().items():
            most = 10 if name.startswith("mean_square") else 1
            if (
                isinstance(value, bool)
                or not isinstance(value, int | float)
                or not 0 < value <= most
            ):
                raise InputError(f"The standard {name} must be above 0 and at most {most}.")
        bounds = self.thresholds()
        if bounds.get("mean_square_low", 0) >= bounds.get("mean_square_high", 11):
            raise InputError("mean_square_low must be below mean_square_high.")

    def __bool__(self) -> bool:
        return bool(self.presets or self._own())

    def _own(self) -> dict[str, float]:
        values = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return {name: value for name, value in values.items() if value is not None}

    def thresholds(self) -> dict[str, float]:
        """All but NAEP's, which depends on the scale."""
        published = [item for preset in self.presets for item in _PRESETS.get(preset, {}).items()]
        return dict(published) | self._own()
