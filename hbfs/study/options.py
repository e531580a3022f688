"""The keys that configs, flags and `run_study` share, and the values that each accepts."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from hbfs.data.options import ReadOptions
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.run.splits import PROTOCOLS
from hbfs.scoring.preprocess import SCALINGS
from hbfs.spec.estimators import checked_estimator, checked_scoring, describe

MOST_RUNS = 100_000
MOST_AGENTS = 100_000
_SYNONYMS = {
    "algo": "algorithms",
    "algorithm": "algorithms",
    "dataset": "datasets",
    "protocol": "protocols",
}
_READING_OPTIONS = {field.name for field in fields(ReadOptions)}
Reader = Callable[[str, Any], Any]


def read_options(given: Mapping[str, Any], extra: Mapping[str, Reader] = {}) -> dict[str, Any]:
    """Checked, and under their proper names. None means that a key is not given."""
    readers = {**_READERS, **extra}
    aliases = _SYNONYMS | {name.replace("_", "-"): name for name in readers}
    options: dict[str, Any] = {}
    for typed, value in given.items():
        if (name := typed.casefold()) in _READING_OPTIONS:
            raise HbfsError(
                f'{name} belongs to a dataset: datasets = [{{ path = "...", {name} = ... }}], '
                "or a dict of those keys in Python."
            )
        key = match_name(typed, readers, "key", aliases)
        if key in options:
            raise HbfsError(f"{key} is set twice.")
        if value is not None:
            options[key] = readers[key](key, value)
    return options


def overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Iterations set above also lift a budget set below, which would override them."""
    lifted = {"max_evaluations"} if "iterations" in above else set()
    return {key: below[key] for key in below if key not in lifted} | dict(above)


def listed(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return list(value) if isinstance(value, list | tuple | range) else [value]


def text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise HbfsError(f"{key} must be text, not {value!r}.")
    return value.strip()


def _whole(least: int, most: int | None = None) -> Reader:
    def read(key: str, value: Any) -> int:
        number = _number(value)
        if number is None or number % 1 or not least <= number <= (most or number):
            bounds = f"from {least} to {most:,}" if most else f"of at least {least}"
            raise HbfsError(f"{key} must be a whole number {bounds}, not {value!r}.")
        return int(number)

    return read


def _alpha(key: str, value: Any) -> float:
    number = _number(value)
    if number is None or not 0 < number <= 1:
        raise HbfsError(f"{key} must be above 0 and at most 1, not {value!r}.")
    return float(number)


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        try:
            return int(value) if value.strip().isdecimal() else float(value)
        except ValueError:
            return None
    if isinstance(value, bool) or not isinstance(value, Real):
        return None
    return int(value) if isinstance(value, Integral) else float(value)


def _choice(choices: tuple[str, ...]) -> Reader:
    return lambda key, value: match_name(text(key, value), choices, key.removesuffix("s"))


def _estimators(key: str, value: Any) -> list[str | None]:
    """Not split at commas, which an estimator's parameters hold."""
    return [_stored_name(key, item, checked_estimator) for item in _some(key, value)]


def _stored_name(key: str, value: Any, checked: Callable[[Any], Any] = checked_scoring) -> Any:
    """Workers and `hbfs verify` rebuild an estimator or a score from the store's text."""
    found = checked(value)
    if found is None or isinstance(found, str):
        return found
    try:
        return checked(describe(found))
    except HbfsError:
        raise HbfsError(
            f"A study stores its {key} as text, and {describe(found)} cannot be rebuilt from "
            "text. Give a name, or use SwarmSelector, which takes any object."
        ) from None


def _several(read: Reader) -> Reader:
    """One value, a list, or text with commas."""

    def read_all(key: str, value: Any) -> list[Any]:
        values = value.split(",") if isinstance(value, str) else _some(key, value)
        return list(dict.fromkeys(read(key, item) for item in values))

    return read_all


def _some(key: str, value: Any) -> list[Any]:
    if not (values := listed(value)):
        raise HbfsError(f"{key} is an empty list; give it at least one value.")
    return values


_READERS: dict[str, Reader] = {
    "algorithms": _some,
    "datasets": _some,
    "protocols": _several(_choice(PROTOCOLS)),
    "runs": _whole(1, MOST_RUNS),
    "seed": _several(_whole(0)),
    "agents": _several(_whole(1, MOST_AGENTS)),
    "iterations": _several(_whole(1)),
    "max_evaluations": _several(_whole(1)),
    "scaling": _several(_choice(SCALINGS)),
    "alpha": _several(_alpha),
    "k": _several(_whole(1)),
    "estimator": _estimators,
    "scoring": _several(_stored_name),
    "max_features": _several(_whole(1)),
}
