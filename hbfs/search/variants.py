"""Variants without code: `name:parameter=value:swept=1+2+3`, or a config's table."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.search.algorithm import Algorithm
from hbfs.search.optimizer import Optimizer
from hbfs.search.parameters import REQUIRED, Parameter, parameters_of, spell
from hbfs.spec.settings import SETTINGS

FITNESS = {"k": Parameter("k", int, None), "alpha": Parameter("alpha", float, None)}
MOST_VARIANTS = 1000
_SETTING = re.compile(r":(?=\s*[\w.-]+\s*=)")
_SWEEP = re.compile(r"(?<![\d.][eE])\+")  # not the sign in 1e+3
_EXAMPLE = "Write variants as in hbcssdbo:transfer=v2:k=1+3+5,bssa."


def parse(text: str) -> Iterator[dict[str, Any]]:
    """The command line's algorithms, as the tables that a config would hold."""
    for item in filter(None, map(str.strip, text.split(","))):
        name, *settings = _SETTING.split(item)
        if ("=" in name and ".py" not in name) or re.fullmatch(r"[-+.\d]*", name):
            raise HbfsError(f"Cannot read {item!r} as an algorithm. {_EXAMPLE}")
        table: dict[str, Any] = {"name": name.strip()}
        for setting in settings:
            key, value = map(str.strip, setting.split("=", 1))
            if key in table:
                raise HbfsError(f"{key} is set twice in {item!r}. {_EXAMPLE}")
            table[key] = value if key.casefold() == "label" else _SWEEP.split(value)
        yield table


def expand(base: Algorithm, settings: Mapping[str, Any]) -> Iterator[Algorithm]:
    """A variant for each combination of the settings' values."""
    cls = base.optimizer_class()
    own = parameters_of(cls)
    label, axes = None, {}
    for typed, given in _flattened(settings):
        if typed.casefold() == "label":
            if not isinstance(given, str) or not given.strip() or not given.isprintable():
                raise HbfsError(f"The label of {base.label} must be a line of text, not {given!r}.")
            label = given.strip()
            continue
        if typed not in (*own, *FITNESS) and hasattr(cls, typed) and not hasattr(Optimizer, typed):
            raise HbfsError(f"Annotate {cls.__name__}.{typed} to make it a parameter.")
        key, parameter = _setting(typed, own, base.label)
        if key in axes:
            raise HbfsError(f"{key} is set twice for {base.label}.")
        axes[key] = [parameter.read(v, base.label) for v in _values(given, parameter)]
        if not axes[key]:
            raise HbfsError(f"{key} of {base.label} has no values to sweep.")
    if (count := math.prod(map(len, axes.values()))) > MOST_VARIANTS:
        raise HbfsError(f"{base.label} sweeps {count:,} variants; the limit is {MOST_VARIANTS}.")
    for values in product(*axes.values()):
        chosen = dict(sorted(zip(axes, values, strict=True)))
        variant = _variant(base, own, chosen)
        if label:
            named = label + _suffix({key: chosen[key] for key in chosen if len(axes[key]) > 1})
            variant = replace(variant, label=named, title=named)
        yield variant


def _variant(base: Algorithm, own: dict[str, Parameter], chosen: dict[str, Any]) -> Algorithm:
    parameters, overrides, shown = {}, {}, {}
    for key, value in chosen.items():
        name = key.rpartition(".")[2]
        if name in FITNESS and not key.startswith("optimizer."):
            overrides[name] = shown[key] = value
        elif not own[name].is_default(value):
            parameters[name] = shown[key] = value
    for name, value in overrides.items():
        SETTINGS[name].read(f"{name} of {base.label}", value)
    for name, parameter in own.items():
        if parameter.default is REQUIRED and name not in parameters:
            raise HbfsError(f"{base.label} needs a value for {name}: {base.label}:{name}=VALUE.")
    details = ", ".join(f"{key}={spell(value)}" for key, value in shown.items())
    return replace(
        base,
        label=base.label + _suffix(shown),
        title=f"{base.title} ({details})" if details else base.title,
        parameters=parameters,
        overrides=overrides,
        defaults={
            name: parameter.default
            for name, parameter in own.items()
            if name not in parameters and isinstance(parameter.default, int | float | str | None)
        },
    )


def settable(own: dict[str, Parameter]) -> dict[str, Parameter]:
    """By the names that users type. Many optimizers have a k or an alpha of their own."""
    known = {f"optimizer.{name}" if name in FITNESS else name: own[name] for name in own}
    return known | {f"fitness.{name}" if name in own else name: FITNESS[name] for name in FITNESS}


def _setting(typed: str, own: dict[str, Parameter], owner: str) -> tuple[str, Parameter]:
    known = settable(own)
    if (name := typed.casefold()) in FITNESS and name in own and typed not in known:
        raise HbfsError(
            f"{owner} has its own {name}: write optimizer.{name} for that one, "
            f"or fitness.{name} for the fitness function's."
        )
    aliases = {key.replace("_", "-"): key for key in known}
    aliases |= {f"fitness.{name}": name for name in FITNESS if name in known}
    key = match_name(typed, known, f"{owner} parameter", aliases)
    return key, known[key]


def _values(given: Any, parameter: Parameter) -> Iterable[Any]:
    """A list sweeps, unless the parameter is itself a list: then a list of lists does."""
    if not isinstance(given, list | tuple | range | np.ndarray):
        return [given]
    flat = not any(isinstance(item, list | tuple) for item in given)
    return [given] if flat and parameter.is_list else given


def _flattened(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """TOML reads `fitness.k = 3` as a table within the table."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}.{inner}", item) for inner, item in value.items())
        else:
            yield key, value


def _suffix(settings: Mapping[str, Any]) -> str:
    return "".join(f":{key}={spell(value)}" for key, value in settings.items())
