"""What can be told of an estimator without fitting it."""

import sys
from typing import Any

import sklearn


def members_of(estimator: Any) -> int:
    parameters = {name.rpartition("__")[2]: value for name, value in estimator.get_params().items()}
    # Boosting and neural networks, which have a learning rate, tend to use all their iterations.
    rounds = parameters.get("max_iter") if "learning_rate" in parameters else None
    count = parameters.get("n_estimators") or rounds or 0
    return max(4, min(count, 1000))


def libraries(estimator: Any = None) -> str:
    """scikit-learn's version, and that of each other library that has a part in the estimator."""
    parts = [] if estimator is None else [estimator, *estimator.get_params().values()]
    packages = {type(part).__module__.partition(".")[0] for part in parts if hasattr(part, "fit")}
    others = [
        f"{name} {sys.modules[name].__version__}"
        for name in sorted(packages - {"sklearn", "hbfs"})
        if hasattr(sys.modules.get(name), "__version__")
    ]
    return ", ".join([f"scikit-learn {sklearn.__version__}", *others])
