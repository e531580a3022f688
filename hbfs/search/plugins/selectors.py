"""scikit-learn's selectors, and any that follow its interface, as entrants."""

from importlib.metadata import version
from typing import Any, ClassVar

import numpy as np

from hbfs.search.algorithm import Algorithm
from hbfs.search.plugins import classes, plugin_errors
from hbfs.search.selector import Choice, Selector, Task
from hbfs.spec.estimators import describe, seeded
from hbfs.spec.objects import pack


class _Wrapped(Selector):
    selector: ClassVar[Any]

    def select(self, task: Task, rng: np.random.Generator) -> Choice:
        table, feature = task.columns(task.settings.scaling)
        targets = task.dataset.targets[task.rows]
        fitted = seeded(self.selector, int(rng.integers(2**31))).fit(
            table, targets if task.dataset.regression else targets.astype(np.intp)
        )
        # A category is selected if any of its levels is.
        return Choice(np.isin(np.arange(len(task.keep)), feature[fitted.get_support()]))


def capture(selector: Any) -> Algorithm:
    label = describe(selector)
    with plugin_errors(f"{label} cannot be sent to workers"):
        packed = pack(label, selector)
    return Algorithm(
        name=type(selector).__name__,
        label=label,
        title=label,
        digest=f"{label}, scikit-learn {version('scikit-learn')}",
        source={"kind": "selector", "python": packed.python, "pickle": packed.pickle},
        live=_wrap(selector),
    )


def load(algorithm: Algorithm) -> type[Selector]:
    return _wrap(classes.load(algorithm))


def _wrap(selector: Any) -> type[Selector]:
    return type(type(selector).__name__, (_Wrapped,), {"selector": selector})
