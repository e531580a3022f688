"""Optimizers that installed packages offer as entry points."""

import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from hbfs.errors import HbfsError
from hbfs.resources import digest_of
from hbfs.search.algorithm import BUILT_IN, Algorithm
from hbfs.search.optimizer import Optimizer
from hbfs.search.plugins import is_optimizer, plugin_errors

GROUP = "hbfs.optimizers"


def installed() -> dict[str, EntryPoint]:
    """A name that a built-in or another package also has is given as `package:name`."""
    points = list(entry_points(group=GROUP))
    names = [*BUILT_IN, *(point.name.casefold() for point in points)]
    found = {}
    for point in sorted(points, key=lambda point: point.name):
        owner = point.dist.name if point.dist else point.module
        shared = names.count(point.name.casefold()) > 1
        found[f"{owner}:{point.name}" if shared else point.name] = point
    return found


def find(name: str) -> Algorithm:
    target = installed()[name].value
    source = {"kind": "package", "target": target}
    return Algorithm(name, name, "", digest=_imported(target)[1], source=source)


def load(algorithm: Algorithm) -> type[Optimizer]:
    cls, digest = _imported(algorithm.source["target"])
    if digest != algorithm.digest:
        raise HbfsError(f"Another version of {algorithm.name} is installed here than the study's.")
    return cls


@cache
def _imported(target: str) -> tuple[type[Optimizer], str]:
    """The class, and a checksum of its whole top-level package."""
    point = EntryPoint("", target, GROUP)
    with plugin_errors(f"Cannot import {target}"):
        cls = point.load()
    if not is_optimizer(cls):
        raise HbfsError(f"The entry point {target} must be a subclass of hbfs.Optimizer.")
    top = sys.modules[point.module.partition(".")[0]]
    folders = map(Path, getattr(top, "__path__", ()))
    paths = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    texts = [path.read_bytes().splitlines() for path in paths or [Path(str(top.__file__))]]
    return cls, digest_of((target, texts))
