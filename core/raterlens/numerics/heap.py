"""Letting one analysis reuse the memory of the last.

The GNU C library hands freed memory back to the system once there is more than twice the largest
block yet freed (see "dynamic mmap threshold" in mallopt(3)). An analysis is many small arrays, so
each would fetch all its pages afresh, which adds a tenth to its time.
"""

from functools import cache

import numpy as np

_BLOCK_BYTES = 16 * 2**20


@cache
def keep_freed_memory() -> None:
    """Frees one large block. It is never written to, so it costs nothing on any system."""
    np.empty(_BLOCK_BYTES, dtype=np.uint8)
