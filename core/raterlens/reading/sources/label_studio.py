"""Label Studio's exports as plain records and cells. See https://labelstud.io/guide/task_format."""

import json
import re
from dataclasses import replace
from typing import Any

from raterlens.reading.table import Column, Table

_WRAPPED = r"""^\[?\{\s*["'](?:rating|number)["']\s*:\s*(-?[\d.]+)\s*\}\]?$"""
_VALUES_TRIED = 20


def simplified(record: dict[str, Any]) -> dict[str, Any]:
    """A task of the full or the short export with one value for each answer; others unchanged."""
    if "annotator" in record and "lead_time" in record:
        return {key: _bare(value) for key, value in record.items()}
    annotations, data = record.get("annotations"), record.get("data")
    if not (isinstance(annotations, list) and isinstance(data, dict)):
        return record
    if not all(isinstance(a, dict) and isinstance(a.get("result"), list) for a in annotations):
        return record
    about = {f"data {k}" if k in ("id", "annotations") else k: _bare(v) for k, v in data.items()}
    return {"id": record.get("id"), **about, "annotations": list(map(_annotation, annotations))}


def _annotation(annotation: dict[str, Any]) -> dict[str, Any]:
    answers: dict[str, list[Any]] = {}
    for result in [] if annotation.get("was_cancelled") else annotation["result"]:
        if isinstance(result, dict):
            answers.setdefault(str(result.get("from_name", "result")), []).append(
                result.get("value", result)
            )
    who = annotation.get("completed_by")
    return {
        "completed_by": who.get("email") or who.get("id") if isinstance(who, dict) else who,
        "created_at": annotation.get("created_at"),
    } | {name: _bare(values) for name, values in answers.items()}


def _bare(value: Any) -> Any:
    """The one value within lists and objects, or their JSON if they hold several."""
    while isinstance(value, list | dict) and len(value) <= 1:
        value = next(iter(value.values() if isinstance(value, dict) else value), None)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def notes(text: str) -> tuple[str, ...]:
    has_others = re.search(r'"(predictions|drafts)":\s*\[\s*[^\s\]]|"was_cancelled":\s*true', text)
    note = "Label Studio's predictions, drafts and cancelled annotations are not read as ratings."
    return (note,) if has_others and '"from_name"' in text else ()


def unwrapped(table: Table) -> Table:
    """With 4 in each cell where a CSV export has [{"rating": 4}]."""
    return replace(table, columns=tuple(map(_unwrapped, table.columns)))


def _unwrapped(column: Column) -> Column:
    tried = column.values.array[:_VALUES_TRIED].tolist() if column.values.dtype.kind == "O" else ()
    if not any(re.match(_WRAPPED, str(value)) for value in tried):
        return column
    return replace(column, values=column.text.str.replace(_WRAPPED, r"\1", regex=True))
