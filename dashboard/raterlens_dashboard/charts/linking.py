"""Who shares responses with whom."""

from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from raterlens.analysis import Analysis
from raterlens_dashboard.charts.canvas import MOST_LABELS, canvas, literal, name_axis
from raterlens_dashboard.charts.palette import DEPTH, ORANGE

_MOST_NUMBERED = 14
_MOST_OUTLINED = 30


def overlap(result: Analysis) -> go.Figure | None:
    """A cell for each pair or, in a large pool, for each two runs of neighbouring raters."""
    if result.pairs.empty:
        return None
    names, links = result.raters.index, _links(result)
    order = _order(result, links)
    run = ceil(len(names) / MOST_LABELS)
    cell = np.argsort(order) // run
    shared = sparse.coo_array(
        (links.data, (cell[links.row], cell[links.col])), [cell.max() + 1] * 2
    )
    labels = np.array(literal(names[order][::run], longest=24), dtype=object)
    labels += f" and up to {run - 1} more" if run > 1 else ""
    axis = name_axis(names[order], f"Raters, {run} to a cell") | {"constrain": "domain"}
    figure = canvas(
        min(620, 260 + 16 * len(names)),
        xaxis=axis,
        yaxis=axis | {"range": axis["range"][::-1]},
        margin={"t": 10},
    )
    counts = shared.toarray()
    figure.add_heatmap(
        z=np.where(counts > 0, counts, np.nan),
        **{"x0": (run - 1) / 2, "y0": (run - 1) / 2, "dx": run, "dy": run},
        hovertext=labels[:, None] + " with " + labels,
        hovertemplate="%{hovertext}: %{z:,.0f} shared<extra></extra>",
        hoverongaps=False,
        text=[[f"{count:,.0f}" if count else "" for count in row] for row in counts],
        texttemplate="%{text}" if len(names) <= _MOST_NUMBERED else "",
        colorscale=DEPTH,
        colorbar={"title": {"text": "Shared"}, "thickness": 12},
        zmin=0,
        zmax=counts.max(),
        xgap=1,
        ygap=1,
    )
    _outline_groups(figure, result.raters["group"])
    return figure


def _links(result: Analysis) -> sparse.coo_array:
    names, pairs = result.raters.index, result.pairs
    ends = (names.get_indexer(pairs["rater"]), names.get_indexer(pairs["partner"]))
    links = sparse.coo_array((pairs["responses"].to_numpy(float), ends), [len(names)] * 2)
    return (links + links.T).tocoo()


def _order(result: Analysis, links: sparse.coo_array) -> np.ndarray:
    """By group, then by name or, where names are not shown, with partners side by side."""
    order = np.arange(len(result.raters))
    if len(order) > MOST_LABELS:
        order = reverse_cuthill_mckee(links.tocsr(), symmetric_mode=True)
    return order[np.argsort(result.raters["group"].to_numpy(float)[order], kind="stable")]


def _outline_groups(figure: go.Figure, groups: pd.Series) -> None:
    sizes = groups.value_counts().sort_index().head(_MOST_OUTLINED)
    for size, end in zip(sizes, sizes.cumsum() - 0.5, strict=True):
        start = end - size
        figure.add_shape(x0=start, x1=end, y0=start, y1=end, line={"color": ORANGE, "width": 2})
