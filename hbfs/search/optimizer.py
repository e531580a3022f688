"""What an optimizer is, and what it is told."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field, fields
from inspect import get_annotations
from typing import ClassVar, NoReturn, TypeAlias, dataclass_transform

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError

Search: TypeAlias = Generator[Masks, Floats, None]


def _no_data(*_: str) -> NoReturn:
    raise HbfsError("This problem was made without data.")


@dataclass(frozen=True)
class Problem:
    features: int
    agents: int
    iterations: int
    budget: int  # evaluations, repeats included; the driver stops the search there
    alpha: float
    max_features: int
    ranking: Callable[[], Indices]  # features, most informative first; computed when first called
    # The same, but crediting features that matter only together; None where there are no data.
    interactions: Callable[[], Indices] | None = None
    min_features: int = 1
    training: Callable[[], Dataset] = _no_data  # the rows that it may learn from
    scores: Callable[[str], Floats] = _no_data  # each feature's by the named filter, on those rows

    @property
    def shape(self) -> tuple[int, int]:
        """Of a population."""
        return self.agents, self.features

    @property
    def steps(self) -> range:
        """t = 1 … T."""
        return range(1, self.iterations + 1)


@dataclass_transform(kw_only_default=True)
@dataclass(kw_only=True)
class Optimizer:
    """Subclass this and write `search`. Annotated attributes become the parameters."""

    title: ClassVar[str] = ""  # as papers print it
    reconstruction: ClassVar[bool] = False  # its source leaves the method itself undefined
    min_agents: ClassVar[int] = 1
    revision: ClassVar[int] = 1  # of a built-in; raised whenever its results change
    library: ClassVar[str] = ""  # another distribution whose version decides its results
    # Yields every subset that could be best, each once; so it gets no budget and no memo.
    proves_optimum: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        # A dataclass would ignore a parent's parameter that is given a new default unannotated.
        inherited = {old.name: old.type for old in fields(cls) if old.name in vars(cls)}
        cls.__annotations__ = inherited | get_annotations(cls)
        for name in cls.__annotations__:
            # A dataclass refuses a list as a default; here each instance gets a copy of it.
            default = vars(cls).get(name)
            if isinstance(default, list) and "ClassVar" not in str(cls.__annotations__[name]):
                setattr(cls, name, field(default_factory=default.copy))
        dataclass(kw_only=True)(cls)

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        """Yield Boolean matrices, a row for each subset, and receive their fitness.

        A class or parameter `objectives = 2` receives a row of (error, size) for each instead.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a search(problem, rng) method.")

    def cost_per_iteration(self, agents: int) -> float:
        """Evaluations; the budget and the number of iterations follow from each other by it."""
        return agents

    def check(self, problem: Problem) -> None:
        """Raise HbfsError for a problem that this optimizer refuses, before any work is done."""
