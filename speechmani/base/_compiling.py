"""Compiling loops with Numba."""

from collections.abc import Callable
from typing import Any


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """`numba.njit`, releasing the GIL, and cached on disk if any folder can be written."""
    import numba

    try:
        return numba.njit(function, cache=True, nogil=True, **options)
    except RuntimeError:  # Both the installation and the home folder are read-only.
        return numba.njit(function, nogil=True, **options)
