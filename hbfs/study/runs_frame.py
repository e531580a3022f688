"""Cells and their records become the DataFrame that `load_results` gives."""

import math
from collections.abc import Sequence
from dataclasses import replace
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
from hbfs.study.store import Stored, collector_paused

_SCORES = [
    *("search_score", "heldout_score", "search_accuracy"),
    *(f"heldout_{measure}" for measure in (*CLASS_MEASURES, *NUMBER_MEASURES)),
]
COLUMNS = [
    *("algorithm", "dataset", "protocol", "run", "fold", "split", "fitness", *_SCORES),
    *("size", "features", "evaluations", "seconds", "distinct", "selected", "curve"),
    *("front", "heldout_front", "hypervolume", "heldout_hypervolume"),
    *("title", "base", "parameters", "defaults", "reconstruction", "proves_optimum"),
    *("setting", "budget"),
    *settings_of("run"),
    *("n_rows", "n_features", "n_classes", "majority", "test_fraction", "objective"),
    *("selector", "objectives", "imported", "sd"),
]
_Row = dict[str, Any]
_Part = tuple[_Row, list[_Row]]  # the columns that a cell's runs share, and each run's own


def setting_labels(cells: Sequence[Cell]) -> list[str]:
    """Of each cell. It names the scorer and splitter where they differ from the first cell's."""
    first: dict[Any, str] = {}
    labels = []
    for cell in cells:
        label, how = cell.settings.label, cell.scored_by
        # MANY_LEVELS follows from the dataset, so it counts only between cells of one dataset.
        marks = {label: how.replace(MANY_LEVELS, ""), (label, cell.dataset.digest): how}
        alike = [first.setdefault(among, mark) == mark for among, mark in marks.items()]
        labels.append(label if all(alike) else f"{label}, {how}")
    return labels


@collector_paused()
def runs_frame(
    cells: Sequence[Cell], stored: Stored, imports: Sequence[Imported] = ()
) -> pd.DataFrame:
    labelled = list(zip(cells, setting_labels(cells), strict=True))
    parts = [_part(cell, setting, stored.records_of(cell)) for cell, setting in labelled]
    parts += [part for imported in imports if (part := _imported_part(imported, labelled))]
    rows = [row for _, own in parts for row in own]
    # Format 1 stored no digest of a split, but one revision of the splitter draws one split.
    digests = {row["drawn"]: row["split"] for row in rows if row["split"]}
    for row in rows:
        row["split"] = row["split"] or digests.get(row["drawn"]) or checksum(row["drawn"])
    by_cell = pd.DataFrame([shared for shared, own in parts if own])
    repeated = by_cell.index.repeat([len(own) for _, own in parts if own])
    frame = pd.DataFrame(rows).join(by_cell.take(repeated).reset_index(drop=True))
    judged = [name for name in frame.columns if name.startswith("heldout_")]
    frame = frame.reindex(columns=list(dict.fromkeys([*COLUMNS, *judged])))
    return frame.astype(dict.fromkeys(_SCORES, float))


def _part(cell: Cell, setting: str, records: Sequence[Record]) -> _Part:
    rows, objective = [], cell.objective
    splitter = cell.dataset.digest, cell.protocol, cell.settings.seed, cell.revisions["splitter"]
    for record, scores in zip(records, score_columns(cell, records), strict=True):
        which = f"{objective}-{record.run}" + f"-{record.fold}" * (cell.folds > 1)
        drawn = (*splitter, record.run, record.fold)
        rows.append(_run_columns(cell, record) | scores | {"objective": which, "drawn": drawn})
    return _cell_columns(cell) | {"setting": setting}, rows


def _imported_part(imported: Imported, labelled: Sequence[tuple[Cell, str]]) -> _Part | None:
    """None while the study has no runs for them to stand beside."""
    beside = [(cell, setting) for cell, setting in labelled if cell.table == imported.table]
    if imported.kind == "rescored":
        beside = [pair for pair in beside if pair[0].scored_by == imported.scored_by]
    if not beside:
        return None
    host, setting = beside[0]
    name = imported.algorithm
    taken = {
        text.casefold() for c, _ in labelled for text in (c.algorithm.label, c.algorithm.title)
    }
    label = f"{name} (imported)" if name.casefold() in taken else name
    algorithm = Algorithm(label, label, label, defaults={})
    cell = replace(host, algorithm=algorithm, proves_optimum=False, selector=False, objectives=1)
    if imported.kind == "rescored":
        shared, rows = _part(cell, setting, [Record(**fields) for fields in imported.results])
        unknown = dict.fromkeys(("evaluations", "distinct", "seconds"), math.nan)
        rows = [row | unknown for row in rows]
    else:
        shared, rows = _cell_columns(cell) | {"setting": setting}, []
        for result in imported.results:
            own = checksum(label, imported.table, result["run"], result["fold"])
            unpaired = {"split": own, "objective": own, "drawn": None}
            rows.append(with_equal_scores(cell, result) | unpaired)
    shared |= {"imported": imported.kind, "budget": math.nan}
    return shared, [row | {"curve": []} for row in rows]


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
        "front": None,
    }
    if not record.front:
        return columns
    errors, heldout, codes = zip(*record.front, strict=True)
    subsets = [_members(int(code, 16)) for code in codes]
    sizes, features = list(map(len, subsets)), len(cell.dataset.feature_names)
    columns["front"] = list(zip(sizes, errors, subsets, strict=True))
    columns["hypervolume"] = hypervolume(sizes, errors, features)
    # Leave-one-out holds out a single row, on which only accuracy means anything.
    pooled = "answers" in record.heldout and cell.settings.scoring != "accuracy"
    if None not in heldout and not pooled and not math.isnan(record.heldout.get("score", 0)):
        columns["heldout_front"] = list(zip(sizes, heldout, subsets, strict=True))
        columns["heldout_hypervolume"] = hypervolume(sizes, heldout, features)
    return columns


def _members(code: int) -> list[int]:
    """The places of its set bits."""
    packed = np.frombuffer(code.to_bytes(-(-code.bit_length() // 8), "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").nonzero()[0].tolist()
