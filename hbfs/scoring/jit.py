"""How hbfs compiles a function."""

from collections.abc import Callable
from typing import Any

from numba import njit

from hbfs.resources import source_digest

_CALLEES = [f"scoring/knn/{name}.py" for name in ("simd", "packing", "gather", "nearest")]
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "forceinline": True}


def compiled(function: Callable[..., Any]) -> Any:
    """Compiled on first use, free of the GIL, and cached on disk where a folder is writable."""
    # Numba notices edits to the function's own file only; its cache is filed under this name.
    function.__qualname__ += "_" + source_digest(*_CALLEES)
    try:
        return njit(function, cache=True, **_OPTIONS)
    except RuntimeError:
        return njit(function, **_OPTIONS)
