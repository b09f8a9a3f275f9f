"""Start the dashboard's server with RaterLens's own theme and settings, from any folder."""

import errno
import os
import socket
import sys
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from raterlens.errors import InputError
from raterlens_dashboard import terminal

SOURCE_VARIABLE = "RATERLENS_SOURCE"
SETTINGS_VARIABLE = "RATERLENS_SETTINGS"
KEY_VARIABLE = "RATERLENS_KEY"
LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(8501, 8521)
_PACKAGE = Path(__file__).resolve().parent

handed: dict[str, str] = {}
"""A database's `url` and `query`. Child processes inherit the environment, so not that way."""


def serve(
    sources: Sequence[str | Path],
    settings: Path | None,
    port: int,
    query: str | None = None,
    key: Path | None = None,
) -> None:
    """Run until interrupted, following the sources or, without any, showing a demo.

    `query` is for a source that is a database. `key` is a file of validity keys.
    """
    import streamlit as st

    from raterlens.reading.databases import is_database

    handed.clear()
    if sources and is_database(sources[0]):
        handed.update(url=str(sources[0]), query=query or "")
    os.environ[SOURCE_VARIABLE] = "" if handed else "\n".join(map(str, sources))
    os.environ[KEY_VARIABLE] = str(key or "")
    os.environ[SETTINGS_VARIABLE] = str(settings or "")

    @asynccontextmanager
    async def started(_: st.App) -> AsyncIterator[None]:
        _announce(f"http://{LOOPBACK}:{port}")
        yield

    st.App(_PACKAGE / "app.py", lifespan=started).run(config=server_config(port))


def server_config(port: int) -> dict[str, Any]:
    """Streamlit's options by dotted name. They outrank the user's own Streamlit settings."""
    packaged = _PACKAGE / "config.toml"
    path = packaged if packaged.exists() else _PACKAGE.parents[1] / ".streamlit" / "config.toml"
    options = dict(_dotted(tomllib.loads(path.read_text(encoding="utf-8"))))
    return options | {
        "server.address": LOOPBACK,
        "server.port": port,
        # Unless headless, Streamlit updates files of its own in the user's home folder.
        "server.headless": True,
        "logger.hideWelcomeMessage": True,
    }


def require_loopback(host: str) -> None:
    if host.lower() not in (LOOPBACK, "localhost"):
        raise InputError(
            f"Cannot listen on {host!r}: the dashboard has no login, so it serves this computer "
            f"only, at {LOOPBACK} or localhost."
        )


def free_port(wanted: int | None) -> int:
    """The wanted port if it is free; with none wanted, the first free one of the usual ports."""
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            socket.create_server((LOOPBACK, port)).close()
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else "it is not permitted"
        else:
            return port
    raise InputError(f"Cannot listen on port {port}: {cause}. Choose another with --port.")


def _announce(url: str) -> None:
    terminal.say(f"RaterLens is at {url} (press Ctrl+C to stop it)")
    # With no desktop, webbrowser would start a text browser in this very terminal.
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if desktop and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
