"""Writing files without harm to the sources, or to anything else of the user's."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from raterlens.errors import InputError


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


def require_apart(files: Collection[Path], sources: Iterable[str | Path]) -> None:
    for source in sources:
        if any(_same_file(path.parent, source) and path.parent.is_dir() for path in files):
            raise InputError(
                f"Results in {source} would be read as ratings: choose another folder."
            )
        if any(_same_file(path, source) for path in files):
            raise InputError(f"The results would overwrite {source}: choose another folder.")


def require_new(*paths: Path) -> None:
    if taken := next(filter(os.path.lexists, paths), None):
        raise _exists(taken)


def _exists(path: Path) -> InputError:
    return InputError(f"{path} exists already: choose another name, or add --force.")


def _same_file(path: Path, source: str | Path) -> bool:
    try:
        return path.samefile(Path(source).expanduser())
    except (OSError, ValueError):
        return False
