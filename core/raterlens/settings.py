"""The choices that a user can make about reading and analysing ratings."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from raterlens.choices import Choices
from raterlens.errors import InputError, require_one_of
from raterlens.standards import Standards

Method = Literal["pairwise", "jmle"]
Scales = Literal["shared", "criterion", "task", "item", "rater"]
Match = Literal["scores", "levels"]
Ignorable = Literal["task", "criterion"]


@dataclass(frozen=True)
class Settings:
    method: Method = "pairwise"
    scales: Scales | None = None
    """Who owns a set of Rasch thresholds ("item": each task's criterion). None infers it."""
    match: Match = "scores"
    """With a scale per rater: whether equal scores agree, or equal levels above each's lowest."""
    ignore: tuple[Ignorable, ...] = ()
    """Facets that need not match for two ratings to be compared. They leave the model too."""
    min_overlap: int = 10
    """Responses that two raters must share for their correlation to count in MIC and DAF."""
    pass_mark: float | None = None
    """A mean score. Responses whose result it leaves in doubt join the review queue."""
    standards: Standards = field(default_factory=Standards)
    read: Choices = field(default_factory=Choices)
    """How to read the source."""

    def __post_init__(self) -> None:
        require_one_of("method", self.method, get_args(Method))
        require_one_of("match", self.match, get_args(Match))
        if self.scales is not None:
            require_one_of("scales", self.scales, get_args(Scales))
        for facet in self.ignore:
            require_one_of("ignore", facet, get_args(Ignorable))
        if self.match == "levels" and self.scales != "rater":
            raise InputError("Matching on levels needs a scale per rater: set scales to 'rater'.")
        if isinstance(self.pass_mark, bool) or not isinstance(self.pass_mark, int | float | None):
            raise InputError("pass_mark must be a number.")
        if not isinstance(self.min_overlap, int) or self.min_overlap < 3:
            raise InputError("min_overlap must be a whole number, 3 or more.")
