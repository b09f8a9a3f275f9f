"""Where ratings come from: a demo, the server's file, or a visitor's upload."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Self

import raterlens
from raterlens.errors import InputError
from raterlens.ratings import Ratings
from raterlens.simulate import DEMOS, Demo


@dataclass(frozen=True)
class DemoSource:
    key: str

    @property
    def demo(self) -> Demo:
        return DEMOS[self.key]

    @property
    def name(self) -> str:
        return self.demo.title

    @property
    def fingerprint(self) -> str:
        return f"demo {self.key}"

    def read(self, grades: tuple[str, ...]) -> Ratings:
        return raterlens.read(self.demo.ratings())


@dataclass(frozen=True)
class FileSource:
    name: str
    content: bytes = field(repr=False)

    @classmethod
    def at(cls, path: Path) -> Self:
        try:
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from error

    @cached_property
    def fingerprint(self) -> str:
        """Of the whole content: Streamlit's own hash samples, and misses a corrected score."""
        return f"{sha256(self.content).hexdigest()} {self.name}"

    def read(self, grades: tuple[str, ...]) -> Ratings:
        return raterlens.read(self.content, name=self.name, scale=list(grades) or None)


Source = DemoSource | FileSource
