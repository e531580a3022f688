"""What an optimizer is, and what it is told."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field, fields
from inspect import get_annotations
from typing import Any, ClassVar, NoReturn, TypeAlias, dataclass_transform

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.keywords import Estimator

Search: TypeAlias = Generator[Masks, Floats, None]


def _no_data(*_: str) -> NoReturn:
    raise HbfsError("This problem was made without data.")


@dataclass(frozen=True)
class Problem:
    """What an optimizer is told. Whatever it learns of the data comes from training rows alone.

    Attributes:
        features: The number of features.
        agents: The size of the population.
        iterations: T. Under `max_evaluations` it follows from the budget.
        budget: Evaluations, repeats included. hbfs cuts the last batch and stops the search there.
        alpha: The weight of the error in the fitness.
        min_features: A smaller subset gains the best-ranked features.
        max_features: A larger subset loses its worst.
        ranking: `ranking()` gives the features, the most informative first.
        interactions: The same, but crediting features that matter only together. It is None where
            there are no data.
        scores: `scores("relieff")` gives each feature's score by that filter; higher is better.
        training: `training()` gives the rows that it may learn from, unscaled.
    """

    features: int
    agents: int
    iterations: int
    budget: int
    alpha: float
    max_features: int
    ranking: Callable[[], Indices]
    interactions: Callable[[], Indices] | None = None
    min_features: int = 1
    training: Callable[[], Dataset] = _no_data
    scores: Callable[[str], Floats] = _no_data

    @property
    def shape(self) -> tuple[int, int]:
        """`(agents, features)`, the shape of a population."""
        return self.agents, self.features

    @property
    def steps(self) -> range:
        """t = 1 … T."""
        return range(1, self.iterations + 1)


@dataclass_transform(kw_only_default=True)
@dataclass(kw_only=True)
class Optimizer:
    """Subclass this and write `search`. Annotated attributes become the parameters.

    Attributes:
        title: Its name in tables.
        min_agents: A smaller population is refused.
        reconstruction: Its source leaves the method itself undefined; reports mark it so.
        proves_optimum: It yields every subset that could be best, each once, and so gets no budget
            and no memo.
        library: Another distribution, whose version decides its results.
        revision: Of a built-in optimizer; raised whenever its results change.
    """

    title: ClassVar[str] = ""
    reconstruction: ClassVar[bool] = False
    min_agents: ClassVar[int] = 1
    revision: ClassVar[int] = 1
    library: ClassVar[str] = ""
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

        Lower is better. Draw from `rng` alone. hbfs keeps the best subset, and stops the generator
        at the budget. With `objectives = 2`, it receives a row of (error, size) for each subset.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a search(problem, rng) method.")

    def cost_per_iteration(self, agents: int) -> float:
        """Evaluations; the budget and the number of iterations follow from each other by it."""
        return agents

    def check(self, problem: Problem) -> None:
        """Raise HbfsError for a problem that this optimizer refuses, before any work is done."""


# What may be given as an algorithm. A mapping has a "name" and a variant's settings.
Entrant: TypeAlias = str | Optimizer | type[Optimizer] | Estimator | Mapping[str, Any]


def objectives_of(optimizer: Optimizer) -> int:
    """The base class cannot declare `objectives`: some make it a parameter, and some do not."""
    return getattr(optimizer, "objectives", 1)
