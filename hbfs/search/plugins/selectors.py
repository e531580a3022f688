"""scikit-learn's selectors, and any that follow its interface, as entrants."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import RLock
from typing import Any, ClassVar

import numpy as np

from hbfs.search.algorithm import Algorithm
from hbfs.search.plugins import classes, plugin_errors
from hbfs.search.selector import Choice, Selector, Task
from hbfs.spec.description import describe
from hbfs.spec.estimators import seeded
from hbfs.spec.objects import pack

_seeding = RLock()  # a Dask worker runs its tasks in threads


class _Wrapped(Selector):
    selector: ClassVar[Any]

    def select(self, task: Task, rng: np.random.Generator) -> Choice:
        dataset = task.dataset
        if dataset.time is not None:  # a splitter of its own goes by the rows' order
            task = replace(task, rows=task.rows[dataset.time[task.rows].argsort(kind="stable")])
        table, feature = task.columns(task.settings.scaling)
        targets = dataset.targets[task.rows].astype(np.float64 if dataset.regression else np.intp)
        given = {}
        if dataset.groups is not None and "Group" in type(getattr(self.selector, "cv", 0)).__name__:
            given["groups"] = dataset.groups[task.rows]
        seed = int(rng.integers(2**31))
        with _global_seed(seed):
            fitted = seeded(self.selector, seed).fit(table, targets, **given)
        # A category is selected if any of its levels is.
        return Choice(np.isin(np.arange(len(task.keep)), feature[fitted.get_support()]))


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    """For parts that take no seed from their selector, such as `mutual_info_classif`."""
    with _seeding:
        state = np.random.get_state()  # noqa: NPY002
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield
        finally:
            np.random.set_state(state)  # noqa: NPY002


def capture(selector: Any) -> Algorithm:
    from hbfs.scoring.estimator.building import libraries  # loads scikit-learn

    label = describe(selector)
    with plugin_errors(f"{label} cannot be sent to workers"):
        packed, versions = pack(label, selector), libraries(selector)
    return Algorithm(
        name=type(selector).__name__,
        label=label,
        title=label,
        digest=f"{label}, {versions}",
        source={"kind": "selector", "python": packed.python, "pickle": packed.pickle},
        live=_wrap(selector),
    )


def load(algorithm: Algorithm) -> type[Selector]:
    return _wrap(classes.load(algorithm))


def _wrap(selector: Any) -> type[Selector]:
    return type(type(selector).__name__, (_Wrapped,), {"selector": selector})
