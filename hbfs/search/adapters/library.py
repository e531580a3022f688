"""An optimizer that calls its objective, turned inside out into one that yields masks."""

import inspect
import math
from collections.abc import Callable, Collection
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np
from greenlet import greenlet

from hbfs.arrays import Floats
from hbfs.errors import HbfsError
from hbfs.search.optimizer import Optimizer, Problem, Search
from hbfs.search.transfer import Transfer, draw_cuts

MOST_IDLE_ITERATIONS = 100


class Objective:
    """The function that the library minimises, and the plan of its iterations."""

    def __init__(self, problem: Problem, ask: Callable[[Floats], float]) -> None:
        self.problem, self.ask = problem, ask
        self.spent = 0
        self.starts: list[int] = []  # evaluations spent before each iteration

    def __call__(self, position: Floats) -> float:
        self.spent += 1
        return self.ask(position)

    def begin_iteration(self) -> int:
        """How many iterations the budget pays for in all, at the mean cost so far.

        Libraries do not declare what an iteration costs, and their schedules need the total.
        """
        done = len(self.starts)
        self.starts.append(self.spent)
        cost = (self.spent - self.starts[0]) / max(done, 1) or self.problem.agents
        return done + max(1, math.ceil((self.problem.budget - self.spent) / cost))

    @property
    def agent(self) -> int:
        """Whose position is being evaluated. Libraries do not say, so agents take turns."""
        return (self.spent - 1 - (self.starts[-1] if self.starts else 0)) % self.problem.agents

    @property
    def stalled(self) -> bool:
        idle = self.starts[-MOST_IDLE_ITERATIONS:]
        return len(idle) == MOST_IDLE_ITERATIONS and idle[0] == self.spent


class LibraryOptimizer(Optimizer):
    """The library searches [0, 1] in each feature, and `transfer` turns positions into masks."""

    original: ClassVar[Any]  # the library's class
    transfer: Transfer = "threshold"

    def construct(self, problem: Problem, seed: int) -> Any:
        """The library's own optimizer object."""
        raise NotImplementedError

    def minimise(self, objective: Objective, seed: int) -> None:
        """Run it until the budget is spent or it has stalled."""
        raise NotImplementedError

    def changed(self) -> dict[str, Any]:
        """The library's parameters that the user has set."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        del values["transfer"]
        return {name: v for name, v in values.items() if v != getattr(type(self), name)}

    def check(self, problem: Problem) -> None:
        try:
            self.construct(problem, 0)
        except (ValueError, TypeError) as error:
            raise HbfsError(f"{self.title} refuses these settings: {error}") from error

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        seed = int(rng.integers(2**31))
        objective = Objective(problem, lambda position: library.parent.switch(position))
        latest: dict[int, Floats] = {}  # by agent; a V-shaped function flips these bits

        def solve() -> None:
            with np.errstate(all="ignore"):  # collapsed swarms divide by zero; NaN selects nothing
                self.minimise(objective, seed)

        # A greenlet is a second call stack in this thread: a switch costs a fraction of a
        # thread's, and errors arrive here with their traceback.
        library: Any = greenlet(solve)
        try:
            position = library.switch()
            while not library.dead:
                row = np.array(position).reshape(1, -1)
                start, latest[objective.agent] = latest.get(objective.agent, row), row
                fitness = yield row >= draw_cuts(self.transfer, start, rng)
                position = library.switch(fitness[0])
        finally:
            if library:
                library.throw()


def adapted(
    base: type[LibraryOptimizer], original: type, taken: Collection[str]
) -> type[Optimizer]:
    """A subclass of `base` whose parameters are the plain ones of `original`, less `taken`."""
    defaults: dict[str, Any] = {}
    for ancestor in reversed(original.__mro__[:-1]):
        for name, parameter in inspect.signature(ancestor.__init__).parameters.items():  # type: ignore[misc]
            if isinstance(parameter.default, int | float | str | tuple) and name not in taken:
                defaults[name] = parameter.default
    # A default of 1 may well stand for a fraction.
    kinds = {name: int | float if type(v) is int else type(v) for name, v in defaults.items()}
    library = original.__module__.partition(".")[0]
    members = {"__annotations__": kinds, "__module__": base.__module__, "original": original}
    members |= {"title": f"{library}:{original.__name__}", "__doc__": original.__doc__}
    return type(original.__name__, (base,), defaults | members)
