"""One subset's KNN error by other means, each set up for speed."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import sklearn
from scipy.spatial import KDTree
from sklearn.neighbors import KNeighborsClassifier

from hbfs.data.dataset import Dataset
from hbfs.run.splits import protocol_split
from hbfs.spec.protocol import PRESETS

SKLEARN_METHODS = ("brute", "kd_tree")
_DISTANCES_AT_ONCE = 2**18  # a block that stays in the cache


class Task(NamedTuple):
    X_train: Any
    y_train: Any
    X_test: Any
    y_test: Any

    @classmethod
    def of(cls, dataset: Dataset) -> "Task":
        """Four fifths of the rows train, as in the `paper` protocol."""
        train, test = protocol_split(dataset, PRESETS["paper"], np.random.default_rng(0)).inner[0]
        y = dataset.targets.astype(np.intp)
        return cls(dataset.X[train], y[train], dataset.X[test], y[test])

    def float32(self) -> "Task":
        return self._replace(X_train=self.X_train.astype("f4"), X_test=self.X_test.astype("f4"))

    def columns(self, mask: Any) -> tuple[Any, Any]:
        return self.X_train.compress(mask, axis=1), self.X_test.compress(mask, axis=1)

    def error(self, neighbours: Any) -> float:
        """Of a vote among each test row's neighbours, given as training rows."""
        rows, classes = len(neighbours), self.y_train.max() + 1
        ballots = self.y_train[neighbours] + classes * np.arange(rows)[:, None]
        votes = np.bincount(ballots.ravel(), minlength=rows * classes).reshape(rows, classes)
        return float((votes.argmax(axis=1) != self.y_test).mean())


def methods(task: Task, k: int) -> dict[str, list[Callable[[Any], float]]]:
    """Each peer's ways from a mask to its error; the fastest stands for the peer."""
    single = task.float32()
    return {
        "scikit-learn": [partial(sklearn_error, task, k, method) for method in SKLEARN_METHODS],
        "SciPy": trees(task, k)["SciPy"],
        "faiss": [partial(_faiss, single, k, threshold) for threshold in (0, 2**30)],
        "NumPy": [partial(_numpy, single, k)],
    }


def sklearn_error(task: Task, k: int, algorithm: str, mask: Any) -> float:
    train, test = task.columns(mask)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        model = KNeighborsClassifier(k, algorithm=algorithm).fit(train, task.y_train)
        return float((model.predict(test) != task.y_test).mean())


def trees(task: Task, k: int) -> dict[str, list[Callable[[Any], float]]]:
    """The ways that are not quadratic."""
    sliding, median = (partial(_scipy, task, k, median) for median in (False, True))
    return {
        "scikit-learn": [partial(sklearn_error, task, k, "kd_tree")],
        "SciPy": [sliding, median],
    }


def _scipy(task: Task, k: int, median: bool, mask: Any) -> float:
    """A k-d tree that splits at the median, or at the midpoint, which is quicker to build."""
    train, test = task.columns(mask)
    tree = KDTree(train, leafsize=16, balanced_tree=median, compact_nodes=median)
    return task.error(tree.query(test, k)[1].reshape(len(test), k))


def _faiss(task: Task, k: int, threshold: int, mask: Any) -> float:
    """faiss uses a matrix product above its threshold, and direct distances below it."""
    import faiss

    faiss.cvar.distance_compute_blas_threshold = threshold
    train, test = task.columns(mask)
    return task.error(faiss.knn(test, train, k)[1])


def _numpy(task: Task, k: int, mask: Any) -> float:
    train, test = task.columns(mask)
    half_norms = 0.5 * np.einsum("ij,ij->i", train, train)
    step = max(64, _DISTANCES_AT_ONCE // len(train))
    nearest = []
    for start in range(0, len(test), step):
        order = test[start : start + step] @ train.T
        np.subtract(half_norms, order, out=order)
        nearest.append(order.argmin(1)[:, None] if k == 1 else order.argpartition(k - 1)[:, :k])
    return task.error(np.concatenate(nearest))
