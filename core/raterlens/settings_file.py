"""Settings as a small TOML file, so that tomorrow's export needs no clicks."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import tomli_w

from raterlens.choices import Choices
from raterlens.errors import InputError, require_one_of
from raterlens.settings import Settings
from raterlens.standards import Standards

VERSION = 1
_LARGEST_BYTES = 1_000_000
_SECTIONS: dict[str, type] = {"read": Choices, "standards": Standards}
"""Fields of `Settings` that are tables of their own. The rest go under [analysis]."""
_MAPPINGS = {("read", "columns"), ("read", "scales")}

SettingsSource = Settings | str | PathLike[str]


def load_settings(source: SettingsSource | bytes) -> Settings:
    """From a path, or from the bytes of a settings file."""
    if isinstance(source, Settings):
        return source
    try:
        if not isinstance(source, bytes):
            with Path(source).expanduser().open("rb") as file:
                source = file.read(_LARGEST_BYTES + 1)
        if len(source) > _LARGEST_BYTES:
            raise InputError("it is far too large to be one")
        return _from_document(tomllib.loads(source.decode("utf-8-sig")))
    except OSError as error:
        raise InputError(f"The settings file cannot be opened: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        cause = str(error).rstrip(".")
        raise InputError(f"The settings file cannot be used: {cause}.") from error


def dump_settings(settings: Settings) -> str:
    """The text of a file that holds what differs from the defaults, or was insisted on."""
    analysis = _changed(settings, "analysis")
    analysis |= {name: getattr(settings, name) for name in analysis.pop("insisted", ())}
    tables = {name: _changed(getattr(settings, name), name) for name in _SECTIONS}
    tables["analysis"] = analysis
    return tomli_w.dumps({"version": VERSION} | {k: v for k, v in tables.items() if v})


def _changed(section: Any, name: str) -> dict[str, Any]:
    values = {
        field.name: (getattr(section, field.name), field.default) for field in fields(section)
    }
    return {
        key: dict(value) if (name, key) in _MAPPINGS else value
        for key, (value, default) in values.items()
        if value != default and not is_dataclass(value)
    }


def _from_document(document: dict[str, Any]) -> Settings:
    version = document.pop("version", None)
    if not isinstance(version, int) or version < 1:
        raise InputError(f"it must begin with the line version = {VERSION}")
    if version > VERSION:
        raise InputError(f"it is of version {version}, which needs a later RaterLens")
    for name in document:
        require_one_of("each section", name, (*_SECTIONS, "analysis"))
    sections = {name: kind(**_values(document, name, kind)) for name, kind in _SECTIONS.items()}
    analysis = _values(document, "analysis", Settings)
    return Settings(**analysis, **sections, insisted=tuple(analysis))


def _values(document: dict[str, Any], name: str, kind: type) -> dict[str, Any]:
    table = document.get(name, {})
    if not isinstance(table, Mapping):
        raise InputError(f"{name} must be a section, headed [{name}]")
    defaults = {f.name: f.default for f in fields(kind) if f.name not in (*_SECTIONS, "insisted")}
    values = {}
    for key, value in table.items():
        require_one_of(f"each key of [{name}]", key, tuple(defaults))
        if (name, key) not in _MAPPINGS:
            values[key] = _frozen(key, value, isinstance(defaults[key], tuple))
        elif isinstance(value, Mapping):
            values[key] = tuple((k, _frozen(k, v, key == "scales")) for k, v in value.items())
        else:
            raise InputError(f"{key} must be a section, headed [{name}.{key}]")
    return values


def _frozen(key: str, value: object, is_list: bool) -> object:
    items = value if isinstance(value, list) else [value]
    is_plain = all(isinstance(item, str | int | float) for item in items)
    if not is_plain or isinstance(value, list) != is_list:
        raise InputError(f"{key} must be {'a list in [brackets]' if is_list else 'a single value'}")
    return tuple(items) if is_list else value
