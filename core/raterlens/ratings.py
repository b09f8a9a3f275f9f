"""Validated, integer-coded ratings: what every reader makes and every statistic takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime, timezone
from enum import IntEnum
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from raterlens.anchors import Anchors
from raterlens.errors import InputError
from raterlens.frames import blank
from raterlens.numerics.arrays import Bools, Floats, Ints, compact, per_row, repeated, taken
from raterlens.numerics.groups import Groups
from raterlens.plan import Plan
from raterlens.settings import Settings
from raterlens.wording import listed

MOST_CATEGORIES = 41
"""Past this many points a scale is read as a measurement: equal scores are luck, not accord."""

SMALLEST_SUBGROUP = 20
"""No figure is shown for a group with fewer responses, lest it point to a candidate."""

MINUTES_TO_CORRECT = 10
"""No validity paper comes round again this soon, so such a row corrects the one before it."""

_NO_NAME = pd.Index([""])

Moment = str | datetime | np.datetime64


class ReadType(IntEnum):
    """Why a rating was made. Those after SECOND were made knowing the other scores.

    Those from PRACTICE on are not live scoring, and occur only in `Ratings.training`.
    """

    UNSTATED = 0
    FIRST = 1
    SECOND = 2
    ADJUDICATION = 3
    BACKREAD = 4
    RESOLVED = 5
    PRACTICE = 6
    QUALIFICATION = 7
    CALIBRATION = 8


@dataclass(frozen=True)
class Scale:
    """The scores that a rater could give. `step` is NaN where scores are continuous."""

    low: float
    high: float
    step: float
    grades: tuple[str, ...] = ()
    """The words for the points, lowest first, where scores were given as words."""
    ordered: bool = True
    """False where the grades are labels, whose numbers are mere codes."""

    @property
    def points(self) -> int:
        """How many points the scale has, used or not; 0 where scores are continuous."""
        return 0 if np.isnan(self.step) else round((self.high - self.low) / self.step) + 1

    @property
    def span(self) -> float:
        """From lowest to highest; 1 for a scale of one point, so that it can be divided by."""
        return (self.high - self.low) or 1

    @property
    def has_categories(self) -> bool:
        return 0 < self.points <= MOST_CATEGORIES or not self.ordered

    def __str__(self) -> str:
        if not self.ordered:
            return f"{listed(self.grades, most=12)}, in no order"
        if self.grades:
            return " < ".join(self.grades)
        span = f"{self.low:g} to {self.high:g}"
        if not self.points:
            return f"{span}, continuous"
        return span if self.step == 1 else f"{span} in steps of {self.step:g}"


@dataclass(frozen=True, eq=False)
class Facet:
    """A column of names, as each rating's position among the distinct names."""

    codes: Ints
    labels: pd.Index

    def __post_init__(self) -> None:
        if self.size == 1:
            object.__setattr__(self, "codes", repeated(0, len(self.codes)))

    @classmethod
    def unnamed(cls, ratings: int) -> Self:
        """A stand-in for a facet that the data does not have."""
        return cls(repeated(0, ratings), _NO_NAME)

    @cached_property
    def size(self) -> int:
        return len(self.labels)

    @property
    def is_named(self) -> bool:
        return self.size > 1 or any(self.labels)

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        return type(self)(taken(self.codes, rows), self.labels)

    def code_of(self, name: str) -> int:
        return cast(int, self.labels.get_loc(name))

    def rows_of(self, code: int) -> Ints:
        """The rows with this code, in order. Only the first call passes over all the ratings."""
        start, end = self._by_code.indptr[code : code + 2]
        return self._by_code.indices[start:end].astype(np.intp)

    @cached_property
    def _by_code(self) -> sparse.csr_array:
        rows = len(self.codes)
        ends = (self.codes, np.arange(rows))
        return sparse.csr_array((np.ones(rows, dtype=bool), ends), (self.size, rows))

    def compacted(self) -> Self:
        """The facet without the names that no rating has."""
        used, codes = compact(self.codes)
        return self if len(used) == self.size else type(self)(codes, self.labels[used])


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """One entry per rating, sorted by response, task, criterion, rater and reading."""

    response: Facet
    task: Facet
    criterion: Facet
    rater: Facet
    score: Floats
    scale: Ints
    """Position in `scales`. The ratings of one task and criterion all have the same scale."""
    scales: tuple[Scale, ...]
    read_type: Ints
    reading: Ints
    """0 for a rater's first rating in these circumstances, then 1, 2, ... for re-reads."""
    team: Facet | None = None
    time: NDArray[np.datetime64] | None = None
    """As a clock in `zone` showed it."""
    true_score: Floats | None = None
    """The key of a validity paper, NaN on other ratings."""
    notes: tuple[str, ...] = ()
    columns: pd.DataFrame = field(default_factory=blank)
    """How the source was understood: each `column` and its `role`."""
    set_aside: pd.DataFrame = field(default_factory=blank)
    """What was not used: the `line`, the `reason`, and the cells of the columns in use."""
    unfit: Mapping[tuple[str, str], Mapping[str, int]] = field(default_factory=dict)
    """For a task and criterion, how often each cell was set aside for missing its scale."""
    conditions: pd.DataFrame = field(default_factory=blank)
    """Condition codes given in independent reads: response, task, criterion, rater, code, time."""
    training: pd.DataFrame = field(default_factory=blank)
    """The ratings of practice, qualification and calibration sets. No selection changes them."""
    layout: str = ""
    """How the source was laid out, in the words of `Choices.layout` where one applies."""
    settings: Settings = field(default_factory=Settings)
    """What the ratings were read with, and a Facets file's own model: `analyze`'s defaults."""
    zone: timezone | None = None
    """The source's own offset from UTC; None where it gives times without one."""
    plan: Plan = field(default_factory=Plan)
    """How the source was read, complete enough to read it again with no guess."""
    whole: "Ratings | None" = None
    """What `select` chose these from. A final score rests on all of a paper's reads."""
    anchors: Anchors = field(default_factory=Anchors)
    """The values that a Facets specification fixes."""
    rulings: pd.DataFrame = field(default_factory=blank, kw_only=True)
    """As `conditions`, for adjudications, back-reads and resolved reads, with their `read_type`."""
    keyed_codes: pd.DataFrame = field(default_factory=blank, kw_only=True)
    """As `conditions`, on validity papers each time that they came round, without the `code`."""
    subgroups: Mapping[str, Facet] = field(default_factory=dict)
    """For each trait of the authors, such as language background, each rating's group.

    A response's ratings share one group, which is named "" where it is unknown. `to_frame` leaves
    the groups out, so that no list of papers shows them.
    """

    def __post_init__(self) -> None:
        # Most data has none of these, and at ten million ratings each would take 80 MB.
        for name in ("scale", "read_type", "reading"):
            if any((codes := getattr(self, name)).strides) and not codes.any():
                object.__setattr__(self, name, repeated(0, len(self)))

    def __len__(self) -> int:
        return len(self.score)

    def __repr__(self) -> str:
        return (
            f"<Ratings: ratings={len(self):,}, responses={self.response.size:,}, "
            f"raters={self.rater.size:,}>"
        )

    @property
    def unselected(self) -> "Ratings":
        """All the ratings, whatever `select` has left out of these."""
        return self if self.whole is None else self.whole

    @cached_property
    def is_engine(self) -> Bools:
        """For each rater, whether they are an automated scorer."""
        return self.rater.labels.isin([str(name) for name in self.settings.read.engines or ()])

    @cached_property
    def time_span(self) -> tuple[pd.Timestamp, pd.Timestamp] | None:
        """The times of the oldest and the newest rating; None if no rating has one."""
        if self.time is None or np.isnat(self.time).all():
            return None
        return pd.Timestamp(np.nanmin(self.time)), pd.Timestamp(np.nanmax(self.time))

    @property
    def is_ordered(self) -> bool:
        """False where the scores are codes for labels, on which no arithmetic makes sense."""
        return all(scale.ordered for scale in self.scales)

    def as_labels(self, codes: Floats | Ints, rows: Ints | slice = slice(None)) -> pd.Index:
        """The label for each code, on the scale of the rating in `rows`; blank for NaN."""
        return self.labels_on(self.scale[rows], codes)

    def labels_on(self, scale: Ints, codes: Floats | Ints) -> pd.Index:
        """The label for each code on the scale beside it, a position in `scales`; blank for NaN."""
        names = pd.Index([None, *(name for s in self.scales for name in s.grades)], dtype="str")
        before = np.cumsum([0, *(len(own.grades) for own in self.scales)])
        return names[np.nan_to_num(before[scale] + codes).astype(np.intp)]

    @cached_property
    def every_code(self) -> pd.DataFrame:
        """The `conditions`, whose `read_type` is "", and then the `rulings`."""
        return pd.concat([self.conditions.assign(read_type=""), self.rulings], ignore_index=True)

    @property
    def is_validity_read(self) -> Bools:
        """For each rating, whether it is an independent read of a paper with a key."""
        if self.true_score is None:
            return np.zeros(len(self), dtype=bool)
        return np.isfinite(self.true_score) & (self.read_type <= ReadType.SECOND)

    @cached_property
    def item(self) -> Ints:
        """A code for each combination of task and criterion that occurs."""
        if self.task.size == 1:
            return compact(self.criterion.codes)[1]
        return compact(self.task.codes * self.criterion.size + self.criterion.codes)[1]

    @cached_property
    def items(self) -> int:
        return int(self.item.max(initial=-1)) + 1

    @cached_property
    def step(self) -> Floats:
        """The size of one scale step, for each rating."""
        return per_row([scale.step for scale in self.scales], self.scale)

    @cached_property
    def category_step(self) -> Floats:
        """`step`, but NaN on a scale too fine for agreement to mean anything."""
        return per_row([s.step if s.has_categories else np.nan for s in self.scales], self.scale)

    @property
    def point(self) -> Ints:
        """Steps above the scale's lowest point. Any other score goes to the nearest point."""
        above = self.score - self.low
        np.minimum(above, self.span, out=above)
        above /= self.step
        # A continuous scale's step is NaN, which `fmax` passes over.
        return np.rint(np.fmax(above, 0, out=above), out=above).astype(np.intp)

    @property
    def on_scale(self) -> Floats:
        """The score of each `point`; a continuous score as it is."""
        return np.where(
            np.isnan(self.step), self.score, (self.low + self.point * self.step).round(9)
        )

    def distinct_on_scale(self) -> tuple[Floats, Ints]:
        """The distinct values of `on_scale` in order, and each rating's position among them.

        Every rating's scale must have points.
        """
        point, longest = self.point, max(scale.points for scale in self.scales)
        keys, key = compact(point if len(self.scales) == 1 else self.scale * longest + point)
        example = np.empty(len(keys), dtype=np.intp)
        example[key] = np.arange(len(key))
        values, position = np.unique(self.take(example).on_scale, return_inverse=True)
        return values, position.take(key)

    def reads_by(self, code: Ints, size: int) -> Ints:
        """How many reads (one rater's scores on one paper at one sitting) have each code."""
        sittings, span = int(self.reading.max(initial=0)) + 1, max(size, 1)
        column = (self.rater.codes * sittings + self.reading) * span + code
        papers = Groups.of(self.response.codes, self.task.codes)
        reads = papers.summed(column, self.rater.size * sittings * span)
        return np.bincount(reads.indices % span, minlength=size)

    @cached_property
    def low(self) -> Floats:
        return per_row([scale.low for scale in self.scales], self.scale)

    @cached_property
    def span(self) -> Floats:
        return per_row([scale.span for scale in self.scales], self.scale)

    @property
    def share_of_range(self) -> Floats:
        """Scores from 0 to 1, so that a long scale does not drown a short one when pooled."""
        return (self.score - self.low) / self.span

    def take(self, rows: Bools | Ints) -> Self:
        """These rows only. Labels are all kept, so codes mean what they did."""
        if rows.dtype == bool:
            return self if rows.all() else self.take(np.flatnonzero(rows))
        columns: dict[str, Any] = {
            name: column[rows] if isinstance(column, Facet) else taken(column, rows)
            for name, column in self._per_rating().items()
        }
        subgroups = {trait: groups[rows] for trait, groups in self.subgroups.items()}
        return replace(self, **columns, subgroups=subgroups)

    def select(
        self,
        tasks: Iterable[str] = (),
        criteria: Iterable[str] = (),
        since: Moment | None = None,
        until: Moment | None = None,
    ) -> Self:
        """The ratings of these `tasks` and `criteria` (none means all), from `since` to `until`.

        A time without a zone is taken to be in the ratings' `zone`. For example,
        `ratings.select(criteria=["Ideas"], since="2026-03-02 12:00")`. An unknown name, or a choice
        that leaves nothing, raises an `InputError`.
        """
        keep = self._is_between(self.time, since, until, len(self))
        for facet, names in ((self.task, list(tasks)), (self.criterion, list(criteria))):
            if unknown := [name for name in names if name not in facet.labels]:
                raise InputError(f"The ratings have no task or criterion named {unknown[0]!r}.")
            if names:
                keep &= facet.labels.isin(names)[facet.codes]
        if not keep.any():
            raise InputError("No rating has that combination of task, criterion and time.")
        chosen = self.take(keep)
        used, scale = compact(chosen.scale)
        facets: dict[str, Any] = {
            name: column.compacted()
            for name, column in chosen._per_rating().items()
            if isinstance(column, Facet)
        }
        for kind in ("conditions", "rulings", "keyed_codes"):
            if len(codes := getattr(self, kind)):
                time = codes["time"].to_numpy() if "time" in codes else None
                # A code with no criterion is for the whole paper.
                is_chosen = codes["criterion"].isin(["", *facets["criterion"].labels])
                is_chosen &= codes["task"].isin(facets["task"].labels)
                facets[kind] = codes[is_chosen & self._is_between(time, since, until, len(codes))]
        facets["whole"] = self.unselected
        facets["subgroups"] = {trait: own.compacted() for trait, own in chosen.subgroups.items()}
        return replace(chosen, scale=scale, scales=tuple(self.scales[i] for i in used), **facets)

    def on_own_clock(self, moment: Moment) -> pd.Timestamp:
        """The moment as `time` would hold it. Ratings without a zone count as UTC."""
        stamp = pd.Timestamp(moment)
        return stamp.tz_convert(self.zone or UTC).tz_localize(None) if stamp.tzinfo else stamp

    def _is_between(
        self,
        time: NDArray[np.datetime64] | None,
        since: Moment | None,
        until: Moment | None,
        rows: int,
    ) -> Bools:
        keep = np.ones(rows, dtype=bool)
        for moment, holds in ((since, np.greater_equal), (until, np.less_equal)):
            if moment is None:
                continue
            if time is None:
                raise InputError("The ratings have no times, so a period cannot be chosen.")
            try:
                keep &= holds(time, self.on_own_clock(moment).to_datetime64())
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"{moment!r} is not a time; write it like 2026-06-01 14:30."
                ) from error
        return keep

    def to_frame(self) -> pd.DataFrame:
        """A row per rating, under the column names that `read` knows."""
        table: dict[str, Any] = {
            name: facet.labels[facet.codes]
            for name in ("response", "task", "criterion", "rater", "team")
            if (facet := getattr(self, name)) is not None and facet.is_named
        }
        table["score"] = self.score if self.is_ordered else self.as_labels(self.score)
        if self.read_type.any():
            names = np.array([kind.name.lower() if kind else "" for kind in ReadType])
            table["read_type"] = names[self.read_type]
        if self.reading.any():
            table["reading"] = self.reading + 1
        time = None if self.time is None else pd.DatetimeIndex(self.time).tz_localize(self.zone)
        optional: dict[str, Any] = {"time": time, "true_score": self.true_score}
        if self.true_score is not None and not self.is_ordered:
            optional["true_score"] = self.as_labels(self.true_score)
        return pd.DataFrame(table | {k: v for k, v in optional.items() if v is not None})

    def _per_rating(self) -> dict[str, Any]:
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return {k: v for k, v in values.items() if isinstance(v, Facet | np.ndarray)}
