"""Writing files without harm to the sources, or to anything else of the user's."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from raterlens.errors import InputError

_RECORD = ".raterlens-results"
"""Lists the files that we wrote to a folder. Any other raters.csv may be the programme's roster."""


def write_file(content: bytes, path: Path, *, replace: bool) -> None:
    with _writing(path):
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
        with path.open("wb" if replace else "xb") as file:
            file.write(content)


def write_folder(
    files: Mapping[str, bytes], folder: Path, sources: Iterable[str | Path], force: bool
) -> None:
    """Earlier results all go, since one that stayed would pass for a part of these."""
    paths = {folder / name: content for name, content in files.items()}
    with _writing(folder):
        earlier = _earlier_results(folder)
        require_apart({*paths, *earlier}, sources)
        if not force:
            require_new(*(path for path in paths if path not in earlier))
        for path in earlier - paths.keys():
            path.unlink()
    write_file("\n".join(files).encode(), folder / _RECORD, replace=True)
    for path, content in paths.items():
        write_file(content, path, replace=True)


def _earlier_results(folder: Path) -> set[Path]:
    if not (record := folder / _RECORD).is_file():
        return set()
    names = record.read_text("utf-8", "replace").splitlines()
    return {path for path in folder.iterdir() if path.name in names}


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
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
    except (OSError, ValueError, RuntimeError):  # The last, for a name such as ~$scores.xlsx.
        return False
