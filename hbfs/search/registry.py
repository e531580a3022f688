"""Names, files, classes and config tables become algorithms."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.search import adapters
from hbfs.search.algorithm import ALIASES, BUILT_IN, Algorithm
from hbfs.search.optimizer import Optimizer
from hbfs.search.parameters import parameters_of
from hbfs.search.plugins import classes, files, is_optimizer, packages, plugin_errors, selectors
from hbfs.search.variants import expand, parse, settable

__all__ = ["Algorithm", "algorithm_names", "find_algorithm", "resolve_algorithms"]

# bDTO-GW also answers as bdtogw and bdto_gw.
_SPELLINGS = {name.replace("-", joint): name for name in BUILT_IN for joint in ("-", "", "_")}


def algorithm_names() -> list[str]:
    """The built-in algorithms, then those that installed packages add."""
    return [*BUILT_IN, *packages.installed()]


def find_algorithm(typed: str, folder: Path = Path()) -> Algorithm:
    """What a name alone stands for, before any setting."""
    if plugin := files.find(typed, folder) or adapters.find(typed):
        return _described(plugin)
    name = _SPELLINGS.get(typed.casefold()) or _known_name(typed, folder)
    return _described(Algorithm(name, name, "") if name in BUILT_IN else packages.find(name))


def _known_name(typed: str, folder: Path) -> str:
    try:
        return match_name(typed, algorithm_names(), "algorithm", ALIASES)
    except HbfsError:
        stem, colon, rest = typed.partition(":")
        if os.path.isfile(folder / f"{stem}.py"):  # noqa: PTH113 (Path's raises on a long name)
            hint = f"Did you mean {f'{stem}.py{colon}{rest}'!r}?"
        elif stem.casefold() in _SPELLINGS:
            hint = f"Write a setting as {stem}:NAME=VALUE; `hbfs list {stem}` shows them."
        else:
            raise
        raise HbfsError(f"Unknown algorithm {typed!r}. {hint}") from None


def resolve_algorithms(specs: Any, base: Path | None = None) -> list[Algorithm]:
    """`specs` is command-line text, a config's table, a class or an instance, or a list of them.

    Sweeps expand and exact repeats are dropped. Plug-in files are found from the folder `base`.
    """
    by_label: dict[str, Algorithm] = {}
    for algorithm in _resolve(specs, base or Path()):
        first = by_label.setdefault(algorithm.label, algorithm)
        if first.identity != algorithm.identity:
            raise HbfsError(
                f"Two different algorithms are labelled {algorithm.label!r}; relabel one."
            )
    if not by_label:
        raise HbfsError("Name at least one algorithm; `hbfs list` shows them.")
    titles = Counter(algorithm.title for algorithm in by_label.values())
    return [replace(a, title=a.label) if titles[a.title] > 1 else a for a in by_label.values()]


def _resolve(spec: Any, folder: Path) -> Iterator[Algorithm]:
    if isinstance(spec, Algorithm):
        yield spec
    elif isinstance(spec, list | tuple):
        for item in spec:
            yield from _resolve(item, folder)
    elif isinstance(spec, Mapping):
        settings = {"name" if str(key).casefold() == "name" else key: spec[key] for key in spec}
        if "name" not in settings:
            raise HbfsError(f"The algorithm {dict(spec)} needs a name.")
        yield from _variants(settings.pop("name"), settings, folder)
    else:
        yield from _variants(spec, {}, folder)


def _variants(named: Any, settings: dict[str, Any], folder: Path) -> Iterator[Algorithm]:
    if isinstance(named, str | Path):
        bases = [(find_algorithm(table.pop("name"), folder), table) for table in parse(str(named))]
    elif isinstance(named, Optimizer):
        bases = [(_by_class(type(named)), _settings_of(named))]
    elif is_optimizer(named):
        bases = [(_by_class(named), {})]
    elif hasattr(named, "get_support") and not isinstance(named, type):
        if own := [key for key in settings if key in vars(named)]:
            raise HbfsError(
                f"Give {own[0]} to {type(named).__name__} itself, with an object for each value. "
                "The fitness's own are fitness.k and fitness.alpha."
            )
        bases = [(selectors.capture(named), {})]
    else:
        raise HbfsError(
            "An algorithm is a name, a table or an hbfs.Optimizer, or a scikit-learn selector "
            f"object, not {named!r}."
        )
    for base, own_settings in bases:
        for variant in expand(base, own_settings | settings):
            # Built once now, so that a refused value stops the study before it starts.
            with plugin_errors(f"{variant.label} cannot be set up"):
                variant.build()
            yield variant


def _by_class(cls: type[Optimizer]) -> Algorithm:
    package, _, module = cls.__module__.rpartition(".")
    name = module.replace("_", "-")
    if package == "hbfs.search.optimizers" and BUILT_IN.get(name) == cls.__name__:
        return find_algorithm(name)
    return _described(classes.capture(cls))


def _settings_of(optimizer: Optimizer) -> dict[str, Any]:
    """An instance stands for its class and the parameters in which it differs."""
    cls = type(optimizer)
    own = parameters_of(cls)
    if hidden := [name for name in own if not hasattr(optimizer, name)]:
        raise HbfsError(f"{cls.__name__} must keep {hidden[0]} as an attribute of that name.")
    for name in vars(optimizer).keys() - own.keys():
        if hasattr(cls, name):
            raise HbfsError(f"Annotate {cls.__name__}.{name} to make it a parameter.")
    return {
        key: [value]
        for key, parameter in settable(own).items()
        if parameter is own.get(parameter.name)
        and (value := getattr(optimizer, parameter.name)) is not parameter.default
    }


def _described(base: Algorithm) -> Algorithm:
    cls = base.optimizer_class()
    # A subclass of a built-in is another optimizer, so it does not inherit the title.
    title = vars(cls).get("title") or (cls.__name__ if base.source else base.name)
    if base.source and title.casefold() in _SPELLINGS:
        title = base.label
    digest = base.digest or (cls.library and f"{cls.library} {version(cls.library)}")
    return replace(
        base, title=title, reconstruction=cls.reconstruction, revision=cls.revision, digest=digest
    )
