"""Download buttons, whose files are made only on a click and from the newest run of the page.

A click also commits a figure that was just typed. The file must hold that figure, although the
button was drawn before it.
"""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

import streamlit as st

Maker = Callable[[], str | bytes]


class _Offers:
    def __init__(self) -> None:
        self.makers: dict[str, Maker] = {}
        self.finished = Event()

    def newest(self, file_name: str, otherwise: Maker) -> str | bytes:
        # One run may give way to another meanwhile.
        while not self.finished.is_set():
            self.finished.wait()
        return self.makers.get(file_name, otherwise)()


@contextmanager
def page_run() -> Iterator[None]:
    offers = st.session_state.setdefault("offers", _Offers())
    offers.finished = finished = Event()
    offers.makers = {}
    try:
        yield
    finally:
        finished.set()


def offer(label: str, make: Maker, file_name: str) -> None:
    offers = st.session_state["offers"]
    offers.makers[file_name] = make
    # Streamlit addresses a download by its type and a sample of its bytes. Without the token, two
    # visitors' nearly equal files would share an address, and one would get the other's.
    kind = f"application/octet-stream; token={secrets.token_hex(16)}"
    st.download_button(
        label,
        lambda: offers.newest(file_name, make),
        file_name,
        kind,
        key=file_name,
        on_click="ignore",
        icon=":material/download:",
    )
