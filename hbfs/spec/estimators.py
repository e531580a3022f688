"""Estimators: finding scikit-learn's by name, and building them."""

import ast
from contextlib import suppress
from functools import cache
from typing import Any

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.spec.description import describe, spell_call
from hbfs.spec.objects import pack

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
    return spell_call(name, {key: repr(value) for key, value in parameters.items()})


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
    match node:
        case ast.Name(word):
            return {"true": True, "false": False, "none": None}.get(word, word)
        case ast.BinOp(ast.Name(first), ast.Sub(), ast.Name(second)):  # as in newton-cg
            return f"{first}-{second}"
    return ast.literal_eval(node)


@cache
def _classes() -> dict[str, type]:
    from sklearn.utils import all_estimators

    return dict(all_estimators(type_filter=["classifier", "regressor"]))
