"""Tables with no rows, of which every reading and analysis needs several."""

from functools import lru_cache

import pandas as pd


def blank(*columns: str) -> pd.DataFrame:
    """A new table with these columns and no rows."""
    # Copying a frame takes a tenth of the time of building one.
    return _built(columns).copy(deep=False)


@lru_cache(maxsize=256)
def _built(columns: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame(columns=columns or None)
