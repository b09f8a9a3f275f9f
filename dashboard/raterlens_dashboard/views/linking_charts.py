"""Who shares responses with whom."""

from itertools import pairwise
from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from raterlens import Analysis, listed
from raterlens_dashboard.views.common.canvas import MOST_LABELS, canvas, literal, name_axis
from raterlens_dashboard.views.common.palette import DEPTH, ORANGE, TINT

_MOST_NUMBERED = 14
_MOST_OUTLINED = 30


def overlap(result: Analysis) -> go.Figure | None:
    """A cell for each pair or, in a large pool, for each two runs of neighbouring raters."""
    if result.pairs.empty:
        return None
    links = _links(result)
    order = _order(result, links)
    # Engines and back-readers are in no group, come last, and would only add empty rows.
    drawn = result.raters["group"].count()
    names, run = result.raters.index[order[:drawn]], ceil(drawn / MOST_LABELS)
    ends = np.cumsum(result.raters["group"].value_counts().sort_index().to_numpy())[:_MOST_OUTLINED]
    # A cell across two groups would make them look linked.
    edges = np.unique([*range(0, len(names), run), *ends, len(names)])
    cell = np.searchsorted(edges, np.argsort(order), side="right") - 1
    counts = np.zeros((len(edges) - 1, len(edges) - 1))
    np.add.at(counts, (cell[links.row], cell[links.col]), links.data)
    axis = name_axis(names, f"Raters, up to {run} to a cell")
    figure = canvas(
        min(620, 260 + 16 * len(names)),
        xaxis=axis,
        yaxis=axis | {"range": axis["range"][::-1]},
        margin={"t": 30, "r": 92},
    )
    _add_cells(figure, counts, edges, names)
    for start, end in pairwise(np.r_[0, ends] - 0.5):
        figure.add_shape(x0=start, x1=end, y0=start, y1=end, line={"color": ORANGE, "width": 2})
    return figure


def _add_cells(figure: go.Figure, counts: np.ndarray, edges: np.ndarray, names: pd.Index) -> None:
    runs = [listed(literal(names[start:end], 24), most=2) for start, end in pairwise(edges)]
    # Without gaps, the browser draws a crowd's cells as one image.
    numbered, gap = len(names) <= _MOST_NUMBERED, int(len(names) <= MOST_LABELS)
    figure.add_heatmap(
        x=edges - 0.5,
        y=edges - 0.5,
        z=np.where(counts > 0, counts, np.nan),
        hovertext=[[f"{row} with {column}" for column in runs] for row in runs],
        hovertemplate="%{hovertext}: %{z:,.0f} shared<extra></extra>",
        hoverongaps=False,
        text=[[f"{n:,.0f}" if n else "" for n in row] for row in counts] if numbered else None,
        texttemplate="%{text}" if numbered else "",
        colorscale=DEPTH if numbered else TINT,
        colorbar={"title": {"text": "Shared"}, "thickness": 12},
        zmin=0,
        zmax=counts.max(),
        xgap=gap,
        ygap=gap,
    )


def _links(result: Analysis) -> sparse.coo_array:
    names, pairs = result.raters.index, result.pairs
    first, second = (names.get_indexer(pd.Index(pairs[key])) for key in ("rater", "partner"))
    links = sparse.coo_array(
        (pairs["responses"].to_numpy(float), (first, second)), (len(names), len(names))
    )
    return (links + links.T).tocoo()


def _order(result: Analysis, links: sparse.coo_array) -> np.ndarray:
    """The raters' order along the axes.

    By group, then by name or, where names are not shown, with partners side by side.
    """
    order = np.arange(len(result.raters))
    if len(order) > MOST_LABELS:
        order = reverse_cuthill_mckee(links.tocsr(), symmetric_mode=True).astype(np.intp)
    return order[np.argsort(result.raters["group"].to_numpy(float)[order], kind="stable")]
