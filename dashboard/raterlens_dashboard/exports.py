"""Results as files, with tables as CSV that a spreadsheet opens safely."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from raterlens.analysis import Analysis
from raterlens.errors import InputError
from raterlens.facets import table_7, write_specification

# Where Excel's separator is the semicolon, a cell can also begin after one, or after a line break.
_BEFORE_FORMULA = re.compile(r"^(?=\s*[=+\-@])|(?<=[;\r\n])(?=\"*[=+\-@])")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the byte order mark that Excel needs. The index is included if it has a name."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    safe = pd.DataFrame(
        {place: _defused(column) for place, (_, column) in enumerate(frame.items())}
    )
    safe.columns = frame.columns.map(_as_text)
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def write_file(content: bytes, path: Path, *, replace: bool) -> None:
    try:
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
        with path.open("wb" if replace else "xb") as file:
            file.write(content)
    except FileExistsError as error:
        raise _exists(path) from error
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def write_tables(
    tables: Mapping[str, pd.DataFrame | str], folder: Path, *sources: str | Path
) -> list[Path]:
    """Write each as NAME.csv, or text as NAME.txt, unless one would replace or join a source."""
    files = {
        folder / f"{name}.{'txt' if isinstance(table, str) else 'csv'}": table
        for name, table in tables.items()
    }
    require_apart(files, sources)
    for path, table in files.items():
        content = table.encode() if isinstance(table, str) else csv_bytes(table)
        write_file(content, path, replace=True)
    return list(files)


def require_apart(files: Collection[Path], sources: Iterable[str | Path]) -> None:
    for source in sources:
        if any(_same_file(path.parent, source) and path.parent.is_dir() for path in files):
            raise InputError(
                f"Results in {source} would be read as ratings: choose another folder."
            )
        if any(_same_file(path, source) for path in files):
            raise InputError(f"The results would overwrite {source}: choose another folder.")


def require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise _exists(path)


def _exists(path: Path) -> InputError:
    return InputError(f"{path} exists already: choose another name, or add --force.")


def all_tables(result: Analysis) -> dict[str, pd.DataFrame]:
    doubtful = in_doubt(result)
    return result.tables() | ({} if doubtful is None else {"pass_mark": doubtful})


def in_doubt(result: Analysis) -> pd.DataFrame | None:
    """The results in doubt at the settings' pass mark; None with no mark, or no way to tell."""
    mark = result.settings.pass_mark
    if mark is None or result.responses["calibrated"].isna().all():
        return None
    return result.at_pass_mark(mark)


def for_facets(result: Analysis) -> dict[str, str]:
    """Table 7 and the specification, by name; neither where the Rasch model does not apply."""
    if result.rasch is None:
        return {}
    texts = {"table_7": table_7(result)}
    try:
        return texts | {"specification": write_specification(result.ratings, result.settings)}
    except InputError as error:
        return {"table_7": f"{texts['table_7']}\nThere is no specification. {error}\n"}


def _same_file(path: Path, source: str | Path) -> bool:
    try:
        return path.samefile(Path(source).expanduser())
    except (OSError, ValueError):
        return False


def _defused(column: pd.Series) -> pd.Series:
    if is_numeric_dtype(column) or is_datetime64_any_dtype(column):
        return column
    values = column.astype(object)
    changed = {cell: safe for cell in values.unique() if (safe := _as_text(cell)) is not cell}
    return values.mask(values.isin(changed), values.map(changed)) if changed else column


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from reading text as a formula."""
    return _BEFORE_FORMULA.sub("'", cell) if isinstance(cell, str) else cell
