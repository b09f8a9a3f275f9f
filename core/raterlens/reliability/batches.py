"""Papers that were dealt unevenly: a weak or narrow batch is not its reader's doing."""

import numpy as np

from raterlens.numerics.arrays import Floats, ratio
from raterlens.reliability.reads import Reads

_CLEAR = 3.5
"""Standard errors. Papers dealt at random must almost never be taken for a batch."""
_SHIFT_THAT_MATTERS = 0.2
_LOG_VARIANCE_THAT_MATTERS = 0.3


def batch_priors(reads: Reads, adjusted: Floats) -> tuple[Floats, Floats]:
    """Each paper's expected value, and its true variance against the pool's.

    A batch is judged by what a rater's partners made of it, never by the rater's own scores.
    `adjusted` has each rater's level removed and is centred on 0.
    """
    others = reads.others_mean(adjusted)
    true_variance = max(float(adjusted @ others) / len(reads), 0.05 * float(adjusted.var()))
    error_variance = float(adjusted.var()) - true_variance
    count = reads.by_rater.clip(1)
    shift = np.nan_to_num(reads.rater_mean(others))
    squares = (others - shift[reads.rater]) ** 2 - error_variance / reads.partners
    spread = np.nan_to_num(reads.rater_mean(squares)) / true_variance
    is_shifted = np.abs(shift) > np.maximum(
        _CLEAR * others.std() / np.sqrt(count), _SHIFT_THAT_MATTERS * true_variance**0.5
    )
    is_reshaped = (np.abs(spread - 1) * true_variance > _CLEAR * squares.std() / np.sqrt(count)) & (
        np.abs(np.log(spread.clip(0.01))) > _LOG_VARIANCE_THAT_MATTERS
    )
    has_batch = ((is_shifted | is_reshaped) & (count >= 20))[reads.rater]
    if not has_batch.any():
        return np.zeros(len(reads.papers)), np.ones(len(reads.papers))
    readers = reads.papers.total(has_batch * 1.0)
    mean, variance = (
        ratio(reads.papers.total(has_batch * values[reads.rater]), readers)
        for values in (shift, spread.clip(0.1))
    )
    mean, variance = np.nan_to_num(mean), np.nan_to_num(variance, nan=1)
    mean -= mean[reads.papers.index].mean()
    within = max(1 - float(mean[reads.papers.index].var()) / true_variance, 0.1)
    return mean, variance * within / variance[reads.papers.index].mean()
