"""One analysis and everything drawn from it, each made once however many people look."""

from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, TypeVar

import raterlens
from raterlens.analysis import Analysis, Progress
from raterlens.ratings import Ratings
from raterlens.settings import Settings

Made = TypeVar("Made")


class Study:
    def __init__(self, ratings: Ratings, settings: Settings) -> None:
        self._ratings, self._settings = ratings, settings
        self._result: Analysis | None = None
        self._made: dict[Hashable, Any] = {}
        self._lock = RLock()

    def analyze(self, progress: Progress | None = None) -> Analysis:
        with self._lock:
            if self._result is None:
                self._result = raterlens.analyze(
                    self._ratings, settings=self._settings, progress=progress
                )
            return self._result

    @property
    def result(self) -> Analysis:
        return self.analyze()

    def of(self, make: Callable[..., Made], *choices: Hashable) -> Made:
        """`make(result, *choices)`, remembered. Callers must not change what they get."""
        return self._remembered((make, choices), lambda: make(self.result, *choices))

    def about(self, name: str, make: Callable[..., Made], *choices: Hashable) -> Made:
        """`make(result.rater(name), *choices)`, remembered."""
        rater = self.of(Analysis.rater, name)
        return self._remembered((make, name, choices), lambda: make(rater, *choices))

    def _remembered(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        return self._made[key]
