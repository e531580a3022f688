"""How hbfs compiles a function."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.types import unliteral

from hbfs import clock
from hbfs.resources import source_digest

# The files that shape other files' compiled code, by functions, constants or options.
SHARED_SOURCES = [
    *(f"search/moves/loops/{name}.py" for name in ("tape", "draws")),
    *(f"scoring/{name}.py" for name in ("jit", "intrinsics", "elementary", "algebra")),
    *(f"scoring/knn/{name}.py" for name in ("simd", "packing", "gather", "nearest")),
    *(f"scoring/knn/{name}.py" for name in ("tiles", "network", "votes", "repeats")),
    *(f"scoring/knn/{name}.py" for name in ("products", "keys", "pairs")),
]


class _Cache(FunctionCache):
    """A cache only saves time, so one that is damaged or cannot be written stops nothing."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


class _PauseClock(event.Listener):
    def on_start(self, event: Any) -> None:
        clock.pause()

    def on_end(self, event: Any) -> None:
        clock.resume()


# Numba holds this lock while it compiles, and while it loads from its cache.
event.register("numba:compiler_lock", _PauseClock())


def compiled(function: Callable[..., Any], inline: bool = True, **options: Any) -> Any:
    """Compiled on first use, free of the GIL, and cached on disk where a folder is writable."""
    # Numba notices edits to the function's own file only; its cache is filed under this name.
    function.__qualname__ += "_" + source_digest(*SHARED_SOURCES)
    options |= {"nogil": True, "forceinline": inline, "no_cfunc_wrapper": True}
    dispatcher: Any = njit(function, error_model="numpy", **options)
    with suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = _Cache(function)
    return dispatcher


def compiled_apart(function: Callable[..., Any]) -> Any:
    """For a long function, which would be compiled again wherever it was inlined."""
    return compiled(function, inline=False)


def compiled_entry(function: Callable[..., Any]) -> Any:
    """For one that Python calls with all the arrays that it needs: it compiles much sooner."""
    return compiled(function, inline=False, _nrt=False)


def compiled_inner(function: Callable[..., Any], inline: bool = True) -> Any:
    """For one that only compiled code calls, and that makes no array: it compiles much sooner."""
    dispatcher = compiled(function, inline, no_cpython_wrapper=True, _nrt=False)
    # Numba would compile it again for each constant that a caller passes.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template([*map(unliteral, given)], named)
    return dispatcher


def compiled_step(function: Callable[..., Any]) -> Any:
    """For an inner one that is too long to inline."""
    return compiled_inner(function, inline=False)


def inlined(function: Callable[..., Any]) -> Any:
    """Pasted into its callers, for one that mostly calls others: each level compiles all below."""
    return njit(function, inline="always")
