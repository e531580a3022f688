"""Finding and reading a study's TOML config."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.resources import bundled
from hbfs.spec.values import as_list, text
from hbfs.study.grid_options import overlay, read_options

REPORTS = ("liu2024", "khafaga2023", "audit")  # modules of hbfs.papers, with sections(study)
_SLIPS = {
    "[\u201c\u201d\u2018\u2019]": 'Retype its curly quotes as plain ones (").',
    "[\u00a0\u202f]": "Retype its non-breaking spaces as plain ones.",
    r'"[^"]*\\': "Write a path with / in place of \\, or between single quotes.",
    r"\b(True|False)\b": "Write true and false in lower case.",
    r"^\s*[\w-]+\s*:": "Write each setting as key = value.",
    r"^[^=]*=[\s\[]*(?!true|false)[A-Za-z]": 'Put text between quotes, as in ["zoo", "wine"].',
}


@dataclass(frozen=True)
class Config:
    values: dict[str, Any] = field(default_factory=dict)  # empty for a study without a config
    folder: Path = Path()  # where its relative paths start

    @property
    def blocks(self) -> list[dict[str, Any]]:
        """Each `[[grid]]` over the top level; without any, the top level alone."""
        return [overlay(self.values, block) for block in self.values.get("grid", [{}])]

    @property
    def plain(self) -> dict[str, Any]:
        return json.loads(json.dumps(self.values, default=str))


def config_names() -> list[str]:
    return sorted(path.stem for path in bundled("configs").glob("*.toml"))


def load_config(name_or_path: str | Path) -> Config:
    path = Path(name_or_path).expanduser()
    if not (path.is_file() or path.suffix or len(path.parts) > 1):
        here = {file.stem: file.name for file in Path().glob("*.toml")}
        name = match_name(str(path), config_names(), "config", here)
        path = Path(name) if name in here.values() else bundled("configs") / f"{name}.toml"
    if not path.is_file():
        hint = f" The bundled one is --config {path.stem}." if path.stem in config_names() else ""
        raise HbfsError(f"There is no config file {path}.{hint}")
    try:
        source = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(source)
        return Config({"name": path.stem} | read_options(table, _TOP_LEVEL), path.parent)
    except UnicodeDecodeError:
        raise HbfsError(f"{path} is not UTF-8 text, which TOML requires. Save it so.") from None
    except tomllib.TOMLDecodeError as error:
        raise HbfsError(f"{path} is not valid TOML: {error}.{_hint(source, error)}") from None
    except HbfsError as error:
        raise HbfsError(f"{path}: {error}") from None


def _hint(source: str, error: tomllib.TOMLDecodeError) -> str:
    """tomllib gives a position, where a pasted or mistyped line often looks right."""
    lines = source.split("\n")
    place = re.search(r"line (\d+)", str(error))
    line = lines[int(place[1]) - 1 if place else -1]
    return next((f" {hint}" for pattern, hint in _SLIPS.items() if re.search(pattern, line)), "")


def _folder_name(key: str, value: Any) -> str:
    name = text(key, value)
    if re.search(r'^\.|[/\\:*?"<>|]', name) or not name.isprintable():
        raise HbfsError(f"{key} also names the study's folder, so it cannot be {name!r}.")
    return name


def _flag(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise HbfsError(f"{key} must be true or false, not {value!r}.")
    return value


def _grid(key: str, value: Any) -> list[dict[str, Any]]:
    blocks = as_list(value)
    if not blocks or not all(isinstance(block, Mapping) for block in blocks):
        raise HbfsError("Start each block of the grid with a line that says [[grid]].")
    return [read_options(block, {"fixed": _flag}) for block in blocks]


_TOP_LEVEL = {
    "name": _folder_name,
    "description": lambda key, value: str(value),
    "report": lambda key, value: match_name(text(key, value), REPORTS, key),
    "grid": _grid,
}
