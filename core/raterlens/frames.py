"""Tables that every reading and analysis needs, and that pandas is slow to build as usual."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore[import-not-found]


def blank(*columns: str) -> pd.DataFrame:
    """A new table with these columns and no rows."""
    # Copying a frame takes a tenth of the time of building one.
    return _built(columns).copy(deep=False)


@lru_cache(maxsize=256)
def _built(columns: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame(columns=columns or None)


def wide(columns: Mapping[str, NDArray[Any]], index: pd.Index) -> pd.DataFrame:
    """A new table of these columns of numbers or text. Those of one type are built as one."""
    arrays, of_type = list(columns.values()), defaultdict(list)
    blocks: list[tuple[Any, NDArray[np.intp]]] = []
    for place, values in enumerate(arrays):
        if values.dtype.kind in "bif":
            of_type[values.dtype].append(place)
        else:
            blocks.append((pd.array(values, dtype="str"), np.array([place])))
    blocks += [(np.array([arrays[p] for p in own]), np.array(own)) for own in of_type.values()]
    return create_dataframe_from_blocks(blocks, index, pd.Index(list(columns), dtype="str"))
