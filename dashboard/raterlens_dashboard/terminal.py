"""Writing to a terminal, where users' text must stay text."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

# Control characters, line separators, and the marks that reverse the direction of text.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """The text on one line, with whatever a terminal would obey spelled out instead."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(line: str, *, error: bool = False) -> None:
    # Output that is redirected on Windows has a code page, which lacks many letters.
    encoding = (sys.stderr if error else sys.stdout).encoding
    typer.echo(plain(line).encode(encoding, "backslashreplace").decode(encoding), err=error)


@contextmanager
def progress(first_step: str) -> Iterator[Callable[[str], None]]:
    """Show the current step beside a spinner, if someone is watching."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(plain(first_step))) as status:
        yield lambda step: status.update(Text(plain(step)))
