"""`study.json`: a manifest on disk, with each algorithm, dataset and setting written once."""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from hbfs.atomic import write_whole
from hbfs.errors import HbfsError
from hbfs.search.algorithm import Algorithm
from hbfs.spec.objects import Packed
from hbfs.spec.settings import Settings
from hbfs.study import format1
from hbfs.study.cell import Cell, DatasetInfo, checksum
from hbfs.study.journal import FORMAT, check_format
from hbfs.study.manifest import Imported, Manifest
from hbfs.study.sources import FILE_OPTIONS


def _plain(value: Any) -> Any:
    return vars(value) if isinstance(value, Packed) else value


def _restored(value: Any) -> Any:
    return Packed(**value) if isinstance(value, dict) else value


# A cell's field, the list that holds each of its values once, and how one is written and read.
_TABLES: tuple[tuple[str, str, Callable[[Any], Any], Callable[[Any], Any]], ...] = (
    ("algorithm", "algorithms", Algorithm.to_json, lambda row: Algorithm(**row)),
    ("dataset", "datasets", vars, lambda row: DatasetInfo(**row)),
    (
        "settings",
        "settings",
        lambda settings: {name: _plain(value) for name, value in settings.changes.items()},
        lambda row: Settings(**{name: _restored(value) for name, value in row.items()}),
    ),
    ("judges", "judges", lambda row: [*map(_plain, row)], lambda row: [*map(_restored, row)]),
)


def read_manifest(path: Path) -> Manifest:
    damaged = HbfsError(
        f"{path} is damaged. Nothing was changed. Restore it, or delete it and repeat the "
        "`hbfs run` command, which finds the stored runs again."
    )
    try:
        document = json.loads(path.read_bytes())
        found = document["format"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged from None
    check_format(found, path)
    if document.pop("checksum", None) != checksum(document):
        raise damaged
    home = path.parent.resolve()
    _convert_paths(document, lambda stored: _from_folder(stored, home))
    if found == 1:
        format1.migrate_document(document)
    tables = {name: list(map(read, document[table])) for name, table, _, read in _TABLES}

    def cells(rows: Iterable[dict[str, Any]]) -> list[Cell]:
        return [Cell(**row | {name: tables[name][row[name]] for name in tables}) for row in rows]

    current, superseded = cells(document["cells"]), cells(document["superseded"])
    if found > 1:
        imports = [Imported(**row) for row in document.get("imports", ())]
        return Manifest(document["config"], current, superseded, document["former_keys"], imports)
    migrated = {cell.key: format1.migrate_cell(cell) for cell in (*current, *superseded)}
    current, superseded = ([migrated[cell.key] for cell in part] for part in (current, superseded))
    former_keys = {key: cell.key for key, cell in migrated.items()}
    return Manifest(document["config"], current, superseded, former_keys)


def write_manifest(manifest: Manifest, path: Path) -> None:
    """All or nothing. The caller holds the study's lock."""
    document: dict[str, Any] = {"format": FORMAT, "config": manifest.config}
    rows = [dict(vars(cell)) for cell in (*manifest.cells, *manifest.superseded)]
    for name, table, write, _ in _TABLES:
        values = {id(row[name]): row[name] for row in rows}
        texts = {address: json.dumps(write(value)) for address, value in values.items()}
        index = {text: place for place, text in enumerate(dict.fromkeys(texts.values()))}
        document[table] = [json.loads(text) for text in index]
        for row in rows:
            row[name] = index[texts[id(row[name])]]
    document |= {"cells": rows[: len(manifest.cells)], "superseded": rows[len(manifest.cells) :]}
    document["former_keys"] = manifest.former_keys
    document["imports"] = [each._asdict() for each in manifest.imports]
    home = path.parent.resolve()
    _convert_paths(document, lambda absolute: _to_folder(absolute, home))
    document["checksum"] = checksum(document)
    write_whole(path, _a_row_a_line(document).encode())


def _convert_paths(document: dict[str, Any], convert: Callable[[str], str]) -> None:
    """On disk they start at the study, so a project can be shared without its owner's paths."""
    places = [(row, "source") for row in document["datasets"]]
    places += [(row["source"], "folder") for row in document["algorithms"]]
    places += [(row["options"], key) for row in document["datasets"] for key in FILE_OPTIONS]
    for holder, key in places:
        if holder.get(key):
            holder[key] = convert(holder[key])


def _to_folder(path: str, home: Path) -> str:
    # Left as they are: bundled names, addresses, and files on another Windows drive.
    if Path(path).anchor.casefold() != home.anchor.casefold():
        return path
    return f"./{Path(os.path.relpath(path, home)).as_posix()}"


def _from_folder(stored: str, home: Path) -> str:
    return os.path.normpath(home / stored) if stored.startswith("./") else stored


def _a_row_a_line(document: dict[str, Any]) -> str:
    def text(value: Any) -> str:
        if not value or not isinstance(value, list):
            return json.dumps(value)
        return "[\n" + ",\n".join(f"  {json.dumps(row)}" for row in value) + "\n ]"

    return (
        "{\n" + ",\n".join(f' "{key}": {text(value)}' for key, value in document.items()) + "\n}\n"
    )
