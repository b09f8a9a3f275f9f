"""What would become of reliability and of passes if an engine took the second read."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from raterlens.audit.engines.paired import FEWEST_RESPONSES, Paired
from raterlens.audit.results import Results
from raterlens.errors import NotEstimableError
from raterlens.numerics.arrays import Floats, Ints, mean_by, ratio
from raterlens.numerics.groups import Groups
from raterlens.operations.finals import settled_papers
from raterlens.ratings import Ratings
from raterlens.topics import Context

COLUMNS = (
    *("read_twice", "reliability_one_read", "reliability_two_reads", "reliability_with_engine"),
    *("pass_mark", "pass_rate", "pass_rate_with_engine", "results_changed"),
)
_TIE = 1e-9
"""A score that is on the mark passes, whatever rounding error it has."""


def as_second_reader(context: Context, paired: Paired) -> dict[str, float]:
    """`COLUMNS`, from the work that two people read. The engine's score is put on the scale.

    Without a `pass_mark`, the passes are those at the median final score.
    """
    twice = np.flatnonzero(paired.cells.sizes > 1)
    engine = paired.engine.take(twice)
    responses = Groups.of(engine.response.codes)
    if len(responses) < FEWEST_RESPONSES:
        return {"read_twice": len(responses)}
    # Where more than two people read, the pair turns with the response, so that all count alike.
    starts, sizes = paired.cells.starts[twice], paired.cells.sizes[twice]
    reads = [paired.people.take(starts + (responses.index + turn) % sizes) for turn in (0, 1)]
    reads.append(replace(engine, score=engine.on_scale))
    papers = Groups.of(engine.response.codes, engine.task.codes)
    by_paper = np.array([papers.mean(read.score) for read in reads])
    figures = (
        len(responses),
        *_reliabilities(by_paper, engine.task.codes[papers.starts]),
        *_passes(_finals(context, reads), context.settings.pass_mark),
    )
    return dict(zip(COLUMNS, figures, strict=True))


def _reliabilities(reads: Floats, task: Ints) -> Floats:
    """Squared correlations with the true score T: of one person, two, and one with the engine.

    People's errors are independent of each other and of the engine M. So Var(T) = Cov(H1, H2) and
    Cov(T, M) = Cov(H, M), and the sum H + M has the covariance Var(T) + Cov(H, M) with T.
    """
    first, second, engine = (read - mean_by(task, read, 0)[task] for read in reads)
    true, person = first @ second, (first @ first + second @ second) / 2
    shared = (first + second) @ engine / 2
    with_true = np.array([true, 2 * true, true + shared])
    variance = np.array([person, 2 * (person + true), person + 2 * shared + engine @ engine])
    return ratio(with_true**2, true * variance).clip(max=1)


def _finals(context: Context, reads: list[Ratings]) -> Floats:
    """Rows of candidates' final scores: by both people, then by each of them with the engine."""
    try:
        results = Results(settled_papers(context), reads[0], np.arange(len(reads[0])))
    except NotEstimableError:
        return np.zeros((3, 0))
    if context.settings.finals.combine == "first":
        # The first read stands, whoever makes the second.
        return np.tile(results.if_read_by(*reads[:2]), (3, 1))
    return np.array([results.if_read_by(*pair) for pair in combinations(reads, 2)])


def _passes(finals: Floats, mark: float | None) -> tuple[float, ...]:
    """The mark, the pass rates, and the share of results that change if either read is replaced."""
    now, then = finals[0], finals[1:]
    if len(now) < FEWEST_RESPONSES:
        return (np.nan,) * 4
    if mark is None:
        mark = float(np.quantile(now, 0.5, method="lower"))
    passes, would_pass = now >= mark - _TIE, then >= mark - _TIE
    return mark, passes.mean(), would_pass.mean(), (passes != would_pass).mean()
