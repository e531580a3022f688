"""A run as it is stored."""

import math
from typing import Any, NamedTuple, TypeAlias

RunId: TypeAlias = tuple[str, int, int]  # a cell's key, the run's number and its outer fold's
Scores: TypeAlias = dict[str, Any]  # `score`, by the study's scoring, and named measures


class Record(NamedTuple):
    cell: str
    run: int
    fold: int
    split: str  # empty where format 1 stored none
    selected: list[int]
    fitness: float
    search: Scores
    heldout: Scores
    judged: dict[str, Scores]  # the same by each judge
    evaluations: int
    distinct: int
    seconds: float
    curve: list[tuple[int, int, float]]  # (evaluations, distinct, fitness) at each improvement
    front: list[list[Any]]  # [search error, held-out error, the subset's bits in hexadecimal]

    @property
    def id(self) -> RunId:
        return self.cell, self.run, self.fold


class Failure(NamedTuple):
    cell: str
    run: int
    fold: int
    error: str

    @property
    def id(self) -> RunId:
        return self.cell, self.run, self.fold

    @property
    def origin(self) -> str:
        """The traceback's frames, which failures of one kind share whatever their messages."""
        return "".join(line for line in self.error.splitlines() if line.startswith("  File "))


Entry: TypeAlias = Record | Failure


def parse_entry(fields: Any) -> Entry | None:
    """None for anything that no run could have stored."""
    try:
        entry: Entry
        if "error" in fields:
            entry = Failure(**fields)
        else:
            curve = [(spent, distinct, best) for spent, distinct, best in fields["curve"]]
            entry = Record(**fields | {"curve": curve})
        sound = type(entry.cell) is str and _counts(entry.run, entry.fold) and _is_sound(entry)
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        return None
    return entry if sound else None


def _is_sound(entry: Entry) -> bool:
    if isinstance(entry, Failure):
        return type(entry.error) is str
    scores = entry.search, entry.heldout, *entry.judged.values()
    return (
        bool(entry.selected and entry.curve and type(entry.split) is str)
        and _counts(entry.evaluations, entry.distinct, *entry.selected)
        and math.isfinite(entry.fitness + entry.seconds)
        # A score may be NaN, where the rows that it met do not define it.
        and {type(value) for each in scores for value in each.values()} <= {int, float, list}
        and math.isfinite(sum(map(sum, entry.curve)))
        and all(int(bits, 16) > 0 and math.isfinite(error) for error, _, bits in entry.front)
    )


def _counts(*values: Any) -> bool:
    return set(map(type, values)) == {int} and min(values) >= 0
