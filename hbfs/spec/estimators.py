"""scikit-learn's estimators and scorers: finding them by name, and describing them."""

import ast
import inspect
import sys
from contextlib import suppress
from functools import cache, partial
from typing import Any

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.spec.objects import Packed, fingerprint, is_users_module, pack

# A short name stands for a classifier and a regressor.
FAMILIES = {
    "knn": ("KNeighborsClassifier", "KNeighborsRegressor"),
    "linear": ("LogisticRegression", "LinearRegression"),
    "logistic": ("LogisticRegression", "LogisticRegression"),
    "ridge": ("RidgeClassifier", "Ridge"),
    "lda": ("LinearDiscriminantAnalysis", "LinearDiscriminantAnalysis"),
    "naive-bayes": ("GaussianNB", "GaussianNB"),
    "svm": ("SVC", "SVR"),
    "tree": ("DecisionTreeClassifier", "DecisionTreeRegressor"),
    "forest": ("RandomForestClassifier", "RandomForestRegressor"),
    "boosting": ("HistGradientBoostingClassifier", "HistGradientBoostingRegressor"),
    "mlp": ("MLPClassifier", "MLPRegressor"),
}
# scikit-learn has none like these.
OWN_MODELS = ("additive", "robust-linear", "robust-knn", "trees")
_ESTIMATOR_ALIASES = {"rf": "forest", "random-forest": "forest", "nb": "naive-bayes"}
_SCORING_ALIASES = {
    "mae": "neg_mean_absolute_error",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
    "auc": "roc_auc",
    "mcc": "matthews_corrcoef",
}
# The stored measure that a scoring equals, and its sign there.
SCORING_MEASURES = {
    "accuracy": ("accuracy", 1),
    "balanced_accuracy": ("balanced_accuracy", 1),
    "f1": ("f1", 1),
    "f1_macro": ("f1", 1),  # of three classes or more
    "roc_auc": ("auc", 1),
    "roc_auc_ovr": ("auc", 1),
    "matthews_corrcoef": ("mcc", 1),
    "r2": ("r2", 1),
    "neg_root_mean_squared_error": ("rmse", -1),
    "neg_mean_absolute_error": ("mae", -1),
}
_OTHER_OWN_SCORINGS = ("neg_log_loss", "neg_brier_score", "neg_mean_squared_error")
_REGRESSION_SCORINGS = ("r2", "explained_", "d2_absolute", "neg_m", "neg_root")


def checked_estimator(estimator: Any) -> Any:
    """A name in its one spelling, or an object as it is."""
    if not isinstance(estimator, str):
        needed = ("fit", "predict", "get_params")
        if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in needed):
            raise HbfsError(f"{estimator!r} is not a scikit-learn classifier or regressor object.")
        return estimator
    if estimator.strip().casefold() == "auto":
        return "auto"
    name, parameters = _parse(estimator)
    if not parameters:
        return name
    return _call(name, {key: repr(value) for key, value in parameters.items()})


def checked_scoring(scoring: Any) -> Any:
    """A name in its one spelling; a scorer object, or None, as it is."""
    if not isinstance(scoring, str):
        if scoring is not None and not callable(scoring):
            raise HbfsError(f"{scoring!r} is neither a scorer nor the name of one.")
        if getattr(scoring, "__module__", "").startswith("sklearn.") and inspect.isfunction(
            scoring
        ):
            raise HbfsError(f"{scoring.__name__} is a metric; wrap it in make_scorer.")
        return scoring
    scoring = _SCORING_ALIASES.get(scoring, scoring)
    if scoring in SCORING_MEASURES or scoring in _OTHER_OWN_SCORINGS:
        return scoring  # without importing scikit-learn
    from sklearn.metrics import get_scorer_names

    return match_name(scoring.replace("-", "_"), get_scorer_names(), "scoring", _SCORING_ALIASES)


def measure_of(scoring: Any, classes: int) -> tuple[str, int] | None:
    """Of two classes, the stored F1 is the positive one's alone."""
    name = describe(scoring)
    return None if (name, classes) == ("f1_macro", 2) else SCORING_MEASURES.get(name)


def is_loss(scoring: Any) -> bool:
    """Whether it is an error that scikit-learn negates, so that higher is better."""
    return describe(scoring).startswith("neg_")


def scores_regression(scoring: Any) -> bool | None:
    """Whether a checked scoring is for numbers rather than classes; None for an object."""
    return scoring.startswith(_REGRESSION_SCORINGS) if isinstance(scoring, str) else None


def build_estimator(estimator: Any, regression: bool, k: int) -> Any:
    """An unfitted estimator of its own, with a seed wherever it had none."""
    from sklearn.base import is_classifier, is_regressor

    estimator = checked_estimator("knn" if estimator is None else estimator)
    if isinstance(estimator, str):
        name, parameters = _parse(estimator)
        if name == "knn":
            parameters.setdefault("n_neighbors", k)
        kind = _classes()[FAMILIES[name][regression] if name in FAMILIES else name]
        try:
            estimator = kind(**parameters)
        except TypeError as error:
            raise HbfsError(f"The estimator {estimator} cannot be made: {error}.") from error
    if is_classifier(estimator) if regression else is_regressor(estimator):
        predicts, holds = ("classes", "numbers") if regression else ("numbers", "classes")
        raise HbfsError(
            f"{type(estimator).__name__} predicts {predicts}, but the target is read as {holds}."
        )
    return seeded(estimator, 0)


def seeded(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with this seed wherever it had none."""
    from sklearn.base import clone

    estimator = clone(estimator)
    seeds = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return estimator.set_params(**seeds)


def describe(value: Any) -> str:
    """Text that is equal, in any process, for equal estimators or scorers, and else differs."""
    if isinstance(value, str | Packed):
        return str(value)
    return _spell(value, ())


def _spell(value: Any, within: tuple[int, ...]) -> str:
    import numpy as np

    if id(value) in within:
        return "..."
    spell = partial(_spell, within=(*within, id(value)))
    if isinstance(value, np.ndarray | np.generic):
        return spell(value.tolist())
    if isinstance(value, np.random.RandomState):
        return f"RandomState#{fingerprint(value.get_state())[:8]}"
    if isinstance(value, dict):
        return "{" + ", ".join(sorted(f"{spell(k)}: {spell(v)}" for k, v in value.items())) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(spell, value))) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(spell, value)) + "]"
    if isinstance(value, partial):
        return f"partial{spell([value.func, value.args, value.keywords])}"
    if isinstance(value, np.ufunc):
        return value.__name__
    if inspect.isroutine(value) or isinstance(value, type):
        # The user's own code may change under the same name.
        own = is_users_module(sys.modules.get(getattr(value, "__module__", "")))
        return str(value.__name__) + (f"#{fingerprint(value)[:8]}" if own else "")
    if hasattr(value, "get_params"):
        signature = inspect.signature(type(value)).parameters
        changed = {
            name: spell(item)
            for name, item in value.get_params(deep=False).items()
            if name not in signature or spell(item) != spell(signature[name].default)
        }
        return _call(spell(type(value)), changed)
    if hasattr(value, "__dict__") and not inspect.ismodule(value):
        return _call(spell(type(value)), {name: spell(item) for name, item in vars(value).items()})
    return repr(value)


def storable(value: Any) -> Any:
    """An estimator or a scorer as text where that rebuilds it, and otherwise packed."""
    if value is None or isinstance(value, str):
        return value
    name = describe(value)
    with suppress(HbfsError, KeyError):
        kind, parameters = _parse(name)
        if type(value) is _classes()[kind] and describe(type(value)(**parameters)) == name:
            return checked_estimator(name)
    try:
        return pack(name, value)
    except Exception as error:
        raise HbfsError(f"{name} cannot be stored or sent to workers: {error}") from error


def unpacked(value: Any) -> Any:
    return value.unpack() if isinstance(value, Packed) else value


def _call(name: str, arguments: dict[str, str]) -> str:
    return f"{name}({', '.join(f'{key}={arguments[key]}' for key in sorted(arguments))})"


def _parse(text: str) -> tuple[str, dict[str, Any]]:
    """`svm` or `SVC(C=10, kernel='linear')`; nothing in it is executed."""
    typed, bracket, rest = text.partition("(")
    name = typed.strip().casefold()
    if name not in (short := [*FAMILIES, *OWN_MODELS]):
        name = match_name(typed.strip(), [*short, *_classes()], "estimator", _ESTIMATOR_ALIASES)
    if bracket and name in OWN_MODELS:
        raise HbfsError(f"The estimator {name} takes no parameters.")
    if not bracket:
        return name, {}
    try:
        call = ast.parse(f"call({rest}", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
            raise ValueError(text)
        return name, {str(word.arg): _literal(word.value) for word in call.keywords}
    except (SyntaxError, TypeError, ValueError) as error:
        raise HbfsError(
            f"Cannot read the estimator {text!r}; write it like svm(C=10, kernel=linear)."
        ) from error


def _literal(node: ast.expr) -> Any:
    """A bare word is text, which spares quoting it through a shell."""
    if isinstance(node, ast.Name):
        return {"true": True, "false": False, "none": None}.get(node.id, node.id)
    match node:
        case ast.BinOp(ast.Name(first), ast.Sub(), ast.Name(second)):  # as in newton-cg
            return f"{first}-{second}"
    return ast.literal_eval(node)


@cache
def _classes() -> dict[str, type]:
    from sklearn.utils import all_estimators

    return dict(all_estimators(type_filter=["classifier", "regressor"]))
