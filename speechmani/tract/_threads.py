"""Compiling kernels, and sharing a batch between threads. The kernels release the GIL.

Numba's own ``parallel=True`` would triple the compile time, and its default backend aborts when
two threads call in at once, as they do when a corpus is synthesized.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from speechmani import base

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nsz", "arcp"}}
compiled: Callable[..., Any] = partial(base.compiled, **_OPTIONS)
inner = register_jitable(**_OPTIONS)
"""For a function that only kernels call, which compiles sooner."""


def aligned_zeros(size: int, dtype: type = float) -> np.ndarray:
    """Scratch that starts on a cache line. Allocating inside a kernel is slow to compile."""
    spare: np.ndarray = np.zeros(size + 16, dtype)
    return spare[-spare.ctypes.data % 64 // spare.itemsize :][:size]


def over_batch(work: Callable[[slice], object], count: int, *, grain: int) -> None:
    """Call `work` on slices of at most `grain` rows, on the allowed number of threads."""
    parts = list(base.blocks(count, max(grain, 1)))
    with ThreadPoolExecutor(base.allowed_cores() or numba.config.NUMBA_NUM_THREADS) as pool:
        list((pool.map if len(parts) > 1 else map)(work, parts))
