"""A protocol: which rows the search never sees, and how it scores subsets on the rest."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from hbfs.errors import HbfsError
from hbfs.spec.settings import Option
from hbfs.spec.values import as_number

if TYPE_CHECKING:
    from hbfs.data.dataset import Dataset

FOLDS = 5
_SYNONYMS = {"leave-one-out": "loo", "loocv": "loo", "forward": f"forward:{FOLDS}"}
_PHRASES = {"loo": "leave-one-out cross-validation", "file": "a separate test set"}
_NUMBER_WORDS = {3: "three", 4: "four", 5: "five", 10: "ten"}


@dataclass(frozen=True)
class Splitting:
    """One way to divide rows: a share to test on, a number of folds, or "loo", "none" or "file"."""

    size: float | int | str
    forward: bool = False  # test rows come after the training rows

    def __str__(self) -> str:
        if self.forward:
            return "forward" if self.size == FOLDS else f"forward:{self.size}"
        return str(self.size)

    @property
    def phrase(self) -> str:
        """What is tested on, for a sentence."""
        if isinstance(self.size, str):
            return _PHRASES[self.size]
        if isinstance(self.size, int):
            folds = f"{_NUMBER_WORDS.get(self.size, self.size)}-fold"
            forward = f"{folds} forward validation (later rows predicted from earlier ones)"
            return forward if self.forward else f"{folds} cross-validation"
        if self.size == 0.2:
            return "the latest fifth" if self.forward else "a fifth"
        return f"{'the latest ' * self.forward}{self.size * 100:g}%"


NONE, LOO, FILE = Splitting("none"), Splitting("loo"), Splitting("file")


@dataclass(frozen=True)
class Protocol:
    outer: Splitting
    inner: Splitting

    @classmethod
    def named(cls, name: str) -> "Protocol":
        if name in PRESETS:
            return PRESETS[name]
        outer, _, inner = name.removeprefix("outer-").partition("-inner-")
        return cls(FILE if outer == "file" else _outer("outer", outer), _inner("inner", inner))

    @property
    def name(self) -> str:
        preset = (name for name, protocol in PRESETS.items() if protocol == self)
        return next(preset, f"outer-{self.outer}-inner-{self.inner}")

    @property
    def holds_out(self) -> bool:
        return self.outer != NONE

    def for_dataset(self, dataset: "Dataset") -> "Protocol":
        """A test file is the outer split, and rows in time order are split forward."""
        outer, inner = self.outer, self.inner
        if dataset.given_test is not None:
            outer = FILE
        if dataset.time is not None:
            outer, inner = _forward(outer), _forward(inner)
        return Protocol(outer, inner)

    @property
    def meaning(self) -> str:
        """A clause, to follow "In this protocol"."""
        outer, inner = self.outer, self.inner

        def scores(rows: str) -> str:
            by_share = isinstance(inner.size, float)
            how = f"on {inner.phrase} of {rows}" if by_share else f"by {inner.phrase} on {rows}"
            return f"scores subsets {how}"

        if outer == NONE:
            return (
                f"the search {scores('the rows')} and no rows are held out, so its scores are "
                "higher than new rows would give"
            )
        if isinstance(outer.size, float):
            held = f"{outer.phrase} of the rows is held out from the search"
        elif outer == FILE:
            held = f"{outer.phrase} is held out from the search"
        else:
            held = f"each fold of an outer {outer.phrase} is held out from a search of its own"
        return f"{held}, which {scores('the rest')}"


PRESETS = {
    "paper": Protocol(NONE, Splitting(0.2)),
    "heldout": Protocol(Splitting(0.2), Splitting(0.2)),
    "nested": Protocol(Splitting(0.2), Splitting(FOLDS)),
}


def _forward(splitting: Splitting) -> Splitting:
    if splitting == LOO:
        raise HbfsError(
            "These rows are in time order, and leave-one-out would predict each from later ones. "
            "Use forward, a share or a number of folds."
        )
    return splitting if splitting in (NONE, FILE) else replace(splitting, forward=True)


def _inner(key: str, value: Any, words: tuple[str, ...] = ("loo",)) -> Splitting:
    typed = str(value).strip().casefold()
    typed = _SYNONYMS.get(typed, typed)
    if typed in words:
        return Splitting(typed)
    size, forward = typed.removeprefix("forward:"), typed.startswith("forward:")
    with suppress(TypeError):
        number: Any = as_number(size)
        if 0 < number < 1:
            return Splitting(number, forward)
        if number >= 2 and number % 1 == 0:
            return Splitting(int(number), forward)
    raise HbfsError(
        f"{key} must be a share between 0 and 1 (0.3), a number of folds from 2 (10), "
        f"{', '.join(words)} or forward, not {value!r}."
    )


def _outer(key: str, value: Any) -> Splitting:
    return _inner(key, value, ("none", "loo"))


SPLITTINGS = {
    "outer": Option(
        _outer,
        "SPLIT",
        "The rows that the search never sees: a share (0.3), folds (10), loo, forward or none.",
    ),
    "inner": Option(
        _inner, "SPLIT", "How the search scores subsets: a share, folds, loo or forward."
    ),
}
