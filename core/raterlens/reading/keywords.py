"""The keywords of `read`, in their natural forms, laid over its settings."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from raterlens.choices import Choices
from raterlens.errors import InputError, require_one_of
from raterlens.reading.scales.grids import NOT_A_SCALE
from raterlens.settings import Settings
from raterlens.settings_file import SettingsSource, load_settings

_DEFAULTS = {field.name: field.default for field in fields(Choices)}


def with_keywords(settings: SettingsSource | None, keywords: Mapping[str, Any]) -> Settings:
    """A keyword replaces the same field of `settings`; one that is None says nothing."""
    base = Settings() if settings is None else load_settings(settings)
    for key in keywords:
        require_one_of("Each option of read", key, tuple(_DEFAULTS))
    given = {key: _frozen(key, value) for key, value in keywords.items() if value is not None}
    return replace(base, read=replace(base.read, **given)) if given else base


def _frozen(key: str, value: Any) -> Any:
    if key == "columns":
        return tuple((str(name), role) for name, role in _pairs(key, value))
    if key == "scales":
        return tuple((str(name), _points(points)) for name, points in _pairs(key, value))
    if key == "scale":
        return _points(value)
    return _items(value) if isinstance(_DEFAULTS[key], tuple) else value


def _pairs(key: str, value: Any) -> Iterable[tuple[Any, Any]]:
    try:
        return dict(value).items()
    except (TypeError, ValueError) as error:
        raise InputError(f"{key} must be a dictionary, with names as its keys.") from error


def _points(value: Any) -> tuple[Any, ...]:
    if len(points := _items(value)) < 2:
        raise InputError(NOT_A_SCALE)
    return points


def _items(value: Any) -> tuple[Any, ...]:
    """One value stands for a list of one. NumPy's numbers become Python's, which TOML can hold."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(v.item() if hasattr(v, "item") else v for v in (value if several else [value]))
