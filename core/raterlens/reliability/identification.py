"""Whether the design can say whose error a disagreement is.

Two raters cannot: their correlation is the product of two reliabilities. Nor can any pool that
splits into two sides who only ever meet each other. It takes a triangle, or any odd circuit.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from raterlens.agreement.meetings import Pairs, group_sizes
from raterlens.numerics.arrays import Bools, Ints, compact, sum_by
from raterlens.numerics.groups import components
from raterlens.numerics.matrices import from_sorted

_FEWEST_ON_ONE_SIDE = 10
"""Responses shared within a side. With fewer, one stray read would carry every estimate."""
_FEWEST_ACROSS = 30


@dataclass(frozen=True)
class Identification:
    group: Ints
    side: Ints
    """The split of each group into two that its busiest pairs suggest; unique across groups."""
    identified: Bools
    comparable: Bools
    """Whether a rater can at least be set against others, if only those on their own side."""


def identify(pairs: Pairs) -> Identification:
    """For each rater: their group, their side, and whether their error can be told apart."""
    raters = pairs.raters
    graph = from_sorted(pairs.first, pairs.second, 1 / pairs.responses, (raters, raters))
    tree = minimum_spanning_tree(graph, overwrite=True)
    first, second = np.arange(raters).repeat(np.diff(tree.indptr)), tree.indices.astype(np.intp)
    # Each rater and a mirror image: joining partners crosswise leaves the two sides apart.
    mirrored = components(np.r_[first, first + raters], np.r_[second + raters, second], 2 * raters)
    side, other_side = mirrored.reshape(2, -1)
    group = compact(np.minimum(side, other_side))[1]
    within = (side[pairs.first] == side[pairs.second]) * pairs.responses
    identified = sum_by(group[pairs.first], within, raters)[group] >= _FEWEST_ON_ONE_SIDE
    across = sum_by(group[pairs.first], pairs.responses - within, raters)[group]
    has_peers = (group_sizes(side) > 1) & (across >= _FEWEST_ACROSS)
    return Identification(group, side, identified, identified | has_peers)
