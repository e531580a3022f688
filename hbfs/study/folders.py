"""Where a study lives, and which other studies may already hold its runs."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hbfs.errors import HbfsError
from hbfs.resources import PACKAGE
from hbfs.spec.settings import SETTINGS
from hbfs.study.cell import checksum
from hbfs.study.config import Config
from hbfs.study.plan import DEFAULTS

RESULTS = Path("results")
_RESERVED = ("adhoc", "reference")


def study_folder(config: Config, overrides: Mapping[str, Any]) -> Path:
    if not config.values:
        return RESULTS / "adhoc"
    name = config.values["name"]
    if name.casefold() in _RESERVED:
        raise HbfsError(f"{RESULTS / name} has another use. Rename the config, or give --out.")
    changes = {key: value for key, value in overrides.items() if _changes(config, key, value)}
    if not changes:
        return RESULTS / name
    described = json.loads(json.dumps(changes, default=_describe))
    parts = [name, *sorted(changes)[:3], checksum(described)[:6]]
    return RESULTS / "-".join(parts).replace("_", "-")


def _changes(config: Config, key: str, value: Any) -> bool:
    """Whether a flag asks for anything that the config would not do by itself."""
    usual = DEFAULTS | {name: [option.default] for name, option in SETTINGS.items()}
    usual["estimator"] = ["knn"]
    return any(
        (usual | block).get(key) != value or (key == "iterations" and "max_evaluations" in block)
        for block in config.blocks
    )


def _describe(value: Any) -> str:
    """An object by name alone, so that an edited plug-in keeps its folder."""
    if isinstance(value, type):
        return value.__qualname__
    names = (getattr(value, name, None) for name in ("label", "name"))
    text = next((name for name in names if isinstance(name, str) and name), str(value))
    return re.sub(" at 0x[0-9a-fA-F]+", "", text)


def reference_folders(config: Config) -> list[Path]:
    """The results that a checkout ships."""
    below = RESULTS / "reference" / config.values["name"]
    return [below, PACKAGE.parent / below]
