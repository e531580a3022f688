"""The options that describe a study's grid: in configs, as flags and in `run_study`."""

from collections.abc import Mapping
from typing import Any

from hbfs.data.options import READING_KEYS
from hbfs.spec.estimators import storable
from hbfs.spec.protocol import PRESETS, SPLITTINGS
from hbfs.spec.settings import JUDGE, Option, read_keys, settings_of
from hbfs.spec.values import Reader, choice, several, some, whole

MOST_RUNS = 100_000


def _swept(option: Option) -> Option:
    """Several values repeat the grid. Workers and the store need each in a form that travels."""

    def read(key: str, value: Any) -> Any:
        checked = option.read(key, value)
        return checked if isinstance(checked, int | float) else storable(checked)

    return option._replace(read=several(read))


OPTIONS = {
    "runs": Option(whole(1, MOST_RUNS), "N", "Repetitions of all the outer folds.", default=10),
    **{name: option._replace(read=several(option.read)) for name, option in SPLITTINGS.items()},
    **{name: _swept(option) for name, option in settings_of("run").items()},
    "judge": _swept(JUDGE),
}
_READERS: dict[str, Reader] = {
    "algorithms": some,
    "datasets": some,
    "protocols": several(choice(list(PRESETS))),
    **{name: option.read for name, option in OPTIONS.items()},
    **dict.fromkeys(READING_KEYS, lambda key, value: value),  # checked as the file is read
}


def read_options(given: Mapping[str, Any], extra: Mapping[str, Reader] = {}) -> dict[str, Any]:
    return read_keys(given, {**_READERS, **extra})


def reading_of(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: options[key] for key in READING_KEYS if key in options}


def overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """`above` wins, also over other keys of `below` that would take precedence over its own."""
    dropped = {"max_evaluations"} if "iterations" in above else set()
    dropped |= set(SPLITTINGS) if "protocols" in above else set()
    return {key: below[key] for key in below if key not in dropped} | dict(above)
