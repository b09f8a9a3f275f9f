"""One watcher of a source for all its viewers, who keep the last good ratings if it breaks."""

from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from threading import Lock, Thread
from time import monotonic
from typing import Protocol

from raterlens import Choices, EmptyError, InputError, Ratings, Settings
from raterlens.reading import Misfit, misfits, settled
from raterlens_dashboard.workspace.sources import Snapshot
from raterlens_dashboard.workspace.store.programme import Programme
from raterlens_dashboard.workspace.study import Reading

_WAIT_SECONDS = 1
_SILENCE_SECONDS = 10
_MOST_SETTINGS = 4


class Feed(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def rest(self) -> float:
        """The fewest seconds between two looks."""

    def look(self) -> Snapshot:
        """The source as it is now, or an `InputError` that says why it cannot be had."""


@dataclass(frozen=True)
class State:
    snapshot: Snapshot | None = None
    """The latest content, whether it can be read or not."""
    reading: Reading | None = None
    """The last good ratings."""
    updated: datetime | None = None
    """When they last changed."""
    confirmed: datetime | None = None
    """When they were last known to be what the source holds."""
    error: InputError | None = None
    """Why there are none, or why they may be out of date."""
    aside_when_updated: int = 0
    kept: Choices | None = None
    """What the next content is read with: the stated choices, and what has been settled."""
    replanned: datetime | None = None
    """When the source last stopped fitting what was kept, and was read afresh."""
    misfits: tuple[Misfit, ...] = ()

    @property
    def newly_set_aside(self) -> int:
        """How many ratings have arrived since `updated`, none of which could be used."""
        aside = len(self.reading.ratings.set_aside) if self.reading else 0
        return max(aside - self.aside_when_updated, 0)


class Follower:
    """It looks only when asked, so a server that nobody watches leaves its source alone."""

    def __init__(self, feed: Feed, programme: Programme | None = None) -> None:
        self.feed, self._programme = feed, programme
        self._seen = State()
        self._states: OrderedDict[Settings, State] = OrderedDict()
        self._looking: Thread | None = None
        self._began = self._due = self._took = 0.0
        self._look_lock, self._read_lock = Lock(), Lock()

    def state(self, settings: Settings) -> State:
        """Each content is read once for all viewers who read it with the same settings."""
        silence = self._look()
        with self._read_lock:
            seen = self._seen
            state = earlier = self._states.get(settings) or State(kept=self._recalled(settings))
            if seen.snapshot is not None:
                state = _advanced(state, seen.snapshot, settings)
            if state.reading is not earlier.reading:
                self._remember(settings, state.kept)
            if state.error is None:
                state = replace(state, confirmed=seen.confirmed)
            self._states[settings] = state
            self._states.move_to_end(settings)
            if len(self._states) > _MOST_SETTINGS:
                self._states.popitem(last=False)
        return replace(state, error=silence or seen.error or state.error)

    def last_read(self, settings: Settings) -> State | None:
        """The state that was last found with these settings, if it is sound. It takes no look."""
        state = self._states.get(settings)
        return state if state and state.reading and not (state.error or self._seen.error) else None

    def _recalled(self, settings: Settings) -> Choices | None:
        """The plan that the programme keeps. The pages say so if it cannot be opened."""
        with suppress(InputError):
            return self._programme.settled(settings.read) if self._programme else None
        return None

    def _remember(self, settings: Settings, kept: Choices | None) -> None:
        """A full disk must not stop the following, so the next content tries again."""
        if self._programme and kept:
            with suppress(InputError):
                self._programme.settle(settings.read, kept)

    def _look(self) -> InputError | None:
        """In a thread of its own, so that a source that hangs does not hang the pages."""
        with self._look_lock:
            if not (self._looking and self._looking.is_alive()) and monotonic() >= self._due:
                self._began, self._looking = monotonic(), Thread(target=self._fetch, daemon=True)
                self._looking.start()
            looking, began = self._looking, self._began
        assert looking
        is_first = self._seen == State()
        looking.join(began + (_SILENCE_SECONDS if is_first else _WAIT_SECONDS) - monotonic())
        if looking.is_alive() and monotonic() - began >= max(_SILENCE_SECONDS, 3 * self._took):
            return InputError(f"{self.feed.name} has not answered yet.")
        return None

    def _fetch(self) -> None:
        seen = replace(self._seen, error=InputError(f"{self.feed.name} cannot be read."))
        try:
            seen = State(self.feed.look(), confirmed=datetime.now())
            self._took = monotonic() - self._began
        except InputError as error:
            seen = replace(seen, error=_bare(error))
        finally:
            # A slow source is left in peace for half of the time.
            self._seen, self._due = seen, monotonic() + max(self.feed.rest, self._took)


def _advanced(state: State, snapshot: Snapshot, settings: Settings) -> State:
    known = state.snapshot is not None and state.snapshot.fingerprint == snapshot.fingerprint
    state = replace(state, snapshot=snapshot)
    if known:
        return state
    if state.reading and state.reading.fingerprint == snapshot.fingerprint:
        return replace(state, error=None)
    try:
        ratings, is_afresh = _read(snapshot, settings, state.kept)
    except InputError as error:
        return replace(state, error=_bare(error))
    return _with(state, Reading(ratings, snapshot.fingerprint), is_afresh)


def _read(snapshot: Snapshot, settings: Settings, kept: Choices | None) -> tuple[Ratings, bool]:
    """The ratings, and whether the kept plan had to be given up for them."""
    if kept is None or kept == settings.read:
        return snapshot.read(settings), False
    try:
        return snapshot.read(replace(settings, read=kept)), False
    except EmptyError:
        raise
    except InputError:
        return snapshot.read(settings), True


def _with(state: State, reading: Reading, is_afresh: bool) -> State:
    ratings, now = reading.ratings, datetime.now()
    aside = len(ratings.set_aside)
    is_alike = state.reading is not None and _are_alike(state.reading.ratings, ratings)
    return replace(
        state,
        reading=reading,
        error=None,
        updated=state.updated if is_alike else now,
        aside_when_updated=min(state.aside_when_updated, aside) if is_alike else aside,
        kept=settled(ratings),
        replanned=now if is_afresh else state.replanned,
        misfits=tuple(misfits(ratings)),
    )


def _are_alike(earlier: Ratings, later: Ratings) -> bool:
    is_alike = len(earlier) == len(later) and earlier.training.equals(later.training)
    return is_alike and earlier.to_frame().equals(later.to_frame())


def _bare(error: InputError) -> InputError:
    """A traceback would keep every table of the failed attempt in memory."""
    error.__cause__ = error.__context__ = None
    return error.with_traceback(None)
