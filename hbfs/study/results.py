"""A stored study as a DataFrame. Reading one runs no search and imports no plug-in."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hbfs.run.front import hypervolume
from hbfs.scoring.traits import MANY_LEVELS
from hbfs.search.algorithm import Algorithm
from hbfs.spec.objects import Packed
from hbfs.spec.settings import settings_of
from hbfs.study.cell import Cell, checksum
from hbfs.study.manifest import Imported
from hbfs.study.record import Record
from hbfs.study.scores import CLASS_MEASURES, NUMBER_MEASURES, score_columns, with_equal_scores
from hbfs.study.store import Store, Stored

_SCORES = [
    *("search_score", "heldout_score", "search_accuracy"),
    *(f"heldout_{measure}" for measure in (*CLASS_MEASURES, *NUMBER_MEASURES)),
]
COLUMNS = [
    *("algorithm", "dataset", "protocol", "run", "fold", "split", "fitness", *_SCORES),
    *("size", "features", "evaluations", "seconds", "distinct", "selected", "curve"),
    *("front", "heldout_front", "hypervolume", "heldout_hypervolume"),
    *(
        "title",
        "base",
        "parameters",
        "defaults",
        "reconstruction",
        "proves_optimum",
        "setting",
        "budget",
    ),
    *settings_of("run"),
    *("n_rows", "n_features", "n_classes", "majority", "test_fraction", "objective"),
    *("selector", "objectives", "imported", "sd"),
]


@dataclass(frozen=True)
class Study:
    """What `open_study` returns.

    Attributes:
        name: The config's, or the folder's.
        directory: The folder.
        runs: As `load_results` gives them.
        config: Empty for a study without one.
        feature_names: By dataset.
        versions: By library; several of one are joined by commas.
        failures: Each has `algorithm`, `dataset`, `protocol`, `setting`, `run`, `fold` and `error`.
        missing: The same without `error`, for runs that neither finished nor failed.
        notes: By dataset: leaks, IDs and time order.
    """

    name: str
    directory: Path
    runs: pd.DataFrame
    config: dict[str, Any]
    feature_names: dict[str, list[str]]
    versions: dict[str, str]
    failures: list[dict[str, Any]]
    missing: list[dict[str, Any]]
    notes: dict[str, list[str]] = field(default_factory=dict)


def load_results(directory: str | Path) -> pd.DataFrame:
    """The study in a folder, with a row for each outer fold of each current run.

    The columns include `algorithm`, `dataset`, `protocol`, `search_score`, `heldout_score`, `size`
    and `features`. Group by `setting` and `protocol` before averaging. A value that a run does not
    have is NaN.
    """
    return open_study(directory).runs


def open_study(directory: str | Path) -> Study:
    """The study in a folder: its runs, and what is known about them."""
    store = Store(directory)
    manifest, stored = store.manifest(), store.read()
    failures, missing = [], []
    libraries: dict[str, dict[str, None]] = {}
    for cell, run, record in stored.runs_of(manifest.cells):
        if record:
            for library, version in stored.versions[run].items():
                libraries.setdefault(library, {})[str(version)] = None
            continue
        keys = "algorithm", "dataset", "protocol", "setting", "run", "fold"
        where = dict(zip(keys, (*cell.place, *run[1:]), strict=True))
        if failure := stored.failures.get(run):
            failures.append(where | {"error": failure.error})
        else:
            missing.append(where)
    datasets = [cell.dataset for cell in manifest.cells]
    return Study(
        name=manifest.config.get("name") or store.directory.resolve().name,
        directory=store.directory,
        runs=runs_frame(manifest.cells, stored, manifest.imports),
        config=manifest.config,
        feature_names={dataset.name: dataset.feature_names for dataset in datasets},
        versions={library: ", ".join(versions) for library, versions in libraries.items()},
        failures=failures,
        missing=missing,
        notes={dataset.name: dataset.notes for dataset in datasets if dataset.notes},
    )


def setting_labels(cells: Sequence[Cell]) -> list[str]:
    """Of each cell. One that was scored or split unlike its setting's first says how."""
    first: dict[Any, str] = {}
    labels = []
    for cell in cells:
        label, how = cell.settings.label, cell.scored_by
        # That mark tells scorers apart on one dataset; between datasets it is no difference.
        marks = {label: how.replace(MANY_LEVELS, ""), (label, cell.dataset.digest): how}
        alike = [first.setdefault(among, mark) == mark for among, mark in marks.items()]
        labels.append(label if all(alike) else f"{label}, {how}")
    return labels


def runs_frame(
    cells: Sequence[Cell], stored: Stored, imports: Sequence[Imported] = ()
) -> pd.DataFrame:
    labelled = list(zip(cells, setting_labels(cells), strict=True))
    rows: list[dict[str, Any]] = []
    for cell, setting in labelled:
        records = [record for _, _, record in stored.runs_of([cell]) if record]
        rows += _rows(cell, setting, records)
    for imported in imports:
        rows += _imported_rows(imported, labelled)
    # Format 1 stored no digest of a split, but one revision of the splitter draws one split.
    digests = {row["drawn"]: row["split"] for row in rows if row["split"]}
    for row in rows:
        row["split"] = row["split"] or digests.get(row["drawn"]) or checksum(row["drawn"])
    judged = [name for row in rows for name in row if name.startswith("heldout_")]
    frame = pd.DataFrame(rows, columns=list(dict.fromkeys([*COLUMNS, *judged])))
    return frame.astype(dict.fromkeys(_SCORES, float))


def _rows(cell: Cell, setting: str, records: Sequence[Record]) -> Iterator[dict[str, Any]]:
    shared, objective = _cell_columns(cell) | {"setting": setting}, cell.objective
    splitter = cell.dataset.digest, cell.protocol, cell.settings.seed, cell.revisions["splitter"]
    for record, scores in zip(records, score_columns(cell, records), strict=True):
        which = f"{objective}-{record.run}" + f"-{record.fold}" * (cell.folds > 1)
        drawn = (*splitter, record.run, record.fold)
        yield shared | _run_columns(cell, record) | scores | {"objective": which, "drawn": drawn}


def _imported_rows(
    imported: Imported, labelled: Sequence[tuple[Cell, str]]
) -> Iterator[dict[str, Any]]:
    """None while the study has no runs for them to stand beside."""
    beside = [(cell, setting) for cell, setting in labelled if cell.table == imported.table]
    if imported.kind == "rescored":
        beside = [pair for pair in beside if pair[0].scored_by == imported.scored_by]
    if not beside:
        return
    host, setting = beside[0]
    name = imported.algorithm
    taken = {
        text.casefold() for c, _ in labelled for text in (c.algorithm.label, c.algorithm.title)
    }
    label = f"{name} (imported)" if name.casefold() in taken else name
    algorithm = Algorithm(label, label, label, defaults={})
    cell = replace(host, algorithm=algorithm, proves_optimum=False, selector=False, objectives=1)
    unknown = {"imported": imported.kind, "curve": [], "budget": math.nan}
    if imported.kind == "rescored":
        unknown |= dict.fromkeys(("evaluations", "distinct", "seconds"), math.nan)
        records = [Record(**fields) for fields in imported.results]
        yield from (row | unknown for row in _rows(cell, setting, records))
        return
    shared = _cell_columns(cell) | unknown | {"setting": setting, "drawn": None}
    for result in imported.results:
        own = checksum(label, imported.table, result["run"], result["fold"])
        yield shared | with_equal_scores(cell, result) | {"split": own, "objective": own}


def _cell_columns(cell: Cell) -> dict[str, Any]:
    algorithm, dataset = cell.algorithm, cell.dataset
    settings = {k: str(v) if isinstance(v, Packed) else v for k, v in vars(cell.effective).items()}
    return settings | {
        "algorithm": algorithm.label,
        "title": algorithm.title,
        "base": algorithm.name,
        "parameters": algorithm.parameters,
        "defaults": algorithm.defaults,
        "selector": cell.selector,
        "objectives": cell.objectives,
        "imported": "",
        "reconstruction": algorithm.reconstruction,
        "proves_optimum": cell.proves_optimum,
        "dataset": dataset.name,
        "n_rows": dataset.rows,
        "n_features": len(dataset.feature_names),
        "n_classes": dataset.classes,
        "majority": math.nan if dataset.majority is None else dataset.majority,
        "protocol": cell.protocol,
        "iterations": cell.iterations,
        "budget": cell.budget,
        "test_fraction": cell.test_fraction,
    }


def _run_columns(cell: Cell, record: Record) -> dict[str, Any]:
    columns = record._asdict() | {
        "size": len(record.selected),
        "features": cell.names_of(record.selected),
        "curve": [tuple(step) for step in record.curve],
        "front": None,
    }
    if not record.front:
        return columns
    errors, heldout, codes = zip(*record.front, strict=True)
    subsets = [_members(int(code, 16)) for code in codes]
    sizes, features = list(map(len, subsets)), len(cell.dataset.feature_names)
    columns["front"] = list(zip(sizes, errors, subsets, strict=True))
    columns["hypervolume"] = hypervolume(sizes, errors, features)
    # Of a single row only accuracy says anything.
    pooled = "answers" in record.heldout and cell.settings.scoring != "accuracy"
    if None not in heldout and not pooled and not math.isnan(record.heldout.get("score", 0)):
        columns["heldout_front"] = list(zip(sizes, heldout, subsets, strict=True))
        columns["heldout_hypervolume"] = hypervolume(sizes, heldout, features)
    return columns


def _members(code: int) -> list[int]:
    packed = np.frombuffer(code.to_bytes(-(-code.bit_length() // 8), "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").nonzero()[0].tolist()
