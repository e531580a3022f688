"""A generator that gives NumPy's numbers from a tape, to Python and to compiled code alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import numpy as np

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled_entry
from hbfs.search.moves.loops.tape import READ, Tape, fill_random, new_tape, standard_normal

_MANY = 1024  # draws at once, which repay a tape's start and end


class Stream(np.random.Generator):
    """Uniform and normal draws come from a tape. Any other first catches NumPy up with it.

    For built-in code only: it checks no arguments, and a copy of it lags behind the tape.
    """

    def __init__(self, bits: np.random.PCG64) -> None:
        super().__init__(bits)
        self._bits = bits
        self.tape: Tape | None = None

    def start_tape(self) -> Tape:
        self._start = self._bits.state
        self.tape = new_tape(self._start["state"]["state"], self._start["state"]["inc"])
        return self.tape

    def end_tape(self) -> None:
        if self.tape is not None:
            self._bits.advance(self.tape.item(READ))
            if self._start["has_uint32"]:  # half a word was left over, which `advance` drops
                self._bits.state = self._start | {"state": self._bits.state["state"]}
            self.tape = None

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        return self._draw(np.random.Generator.random, _fill_random, size, dtype, out)

    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        return self._draw(np.random.Generator.standard_normal, _fill_normal, size, dtype, out)

    def _draw(self, plain: Any, taped: Any, size: Any, dtype: Any, out: Any) -> Any:
        drawn = np.empty(() if size is None else size, dtype) if out is None else out
        if (
            (self.tape is not None or drawn.size >= _MANY)
            and drawn.dtype.char == "d"
            and drawn.flags.forc
        ):
            taped(self, drawn.ravel("K"))
        else:
            self.end_tape()
            plain(self, None, dtype, drawn)
        return drawn.item() if size is None and out is None else drawn


def _after_the_tape(plain: Any) -> Any:
    def method(self: Stream, *arguments: Any, **keywords: Any) -> Any:
        self.end_tape()
        return plain(self, *arguments, **keywords)

    return method


for _name, _member in vars(np.random.Generator).items():
    if _name == "bit_generator":
        setattr(Stream, _name, property(_after_the_tape(_member.__get__)))
    elif not _name.startswith("_") and _name not in vars(Stream):
        setattr(Stream, _name, _after_the_tape(_member))


@contextmanager
def reading_ahead(rng: np.random.Generator) -> Iterator[Stream]:
    """Stands in for `rng`, and leaves it as if it had made the draws itself."""
    bits = rng.bit_generator
    stream = Stream(bits if type(bits) is np.random.PCG64 else np.random.PCG64(bits.random_raw(4)))
    try:
        yield stream
    finally:
        stream.end_tape()


def drawing(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles a function whose first argument is a tape. Its callers pass a generator."""
    loop = compiled_entry(function)

    @wraps(function)
    def call(rng: np.random.Generator, *arguments: Any) -> Any:
        if type(rng) is Stream:
            return loop(rng.start_tape() if rng.tape is None else rng.tape, *arguments)
        with reading_ahead(rng) as stream:
            return call(stream, *arguments)

    return call


@drawing
def _fill_random(tape: Tape, out: Floats) -> None:
    fill_random(tape, out)


@drawing
def _fill_normal(tape: Tape, out: Floats) -> None:
    for at in range(len(out)):
        out[at] = standard_normal(tape)
