"""Reads a table of results that were computed elsewhere."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hbfs.data.load import read_table
from hbfs.data.options import ReadOptions
from hbfs.errors import HbfsError
from hbfs.messages import quoted
from hbfs.names import match_name
from hbfs.study.scores import CLASS_MEASURES, NUMBER_MEASURES

Row = dict[str, Any]  # a line of the file, by the names below

MEASURES = ("score", *CLASS_MEASURES, *NUMBER_MEASURES)  # held out, where the protocol has that
VALUES = (
    *MEASURES,
    *(f"heldout_{name}" for name in MEASURES),
    *("search_score", "search_accuracy", "fitness", "size", "seconds", "evaluations"),
    *("hypervolume", "heldout_hypervolume"),
)
SUBSETS = ("mask", "features", "selected")
_KEYS = ("algorithm", "dataset", "protocol", "run", "fold")
_ALIASES = {
    **dict.fromkeys(("algo", "method", "optimizer"), "algorithm"),
    **dict.fromkeys(("data", "data_set", "datasets"), "dataset"),
    **dict.fromkeys(("acc", "mean_accuracy"), "accuracy"),
    **dict.fromkeys(("std", "stdev"), "sd"),
    "test_accuracy": "heldout_accuracy",
    "held_out_accuracy": "heldout_accuracy",
    "time": "seconds",
}
_SHARES = ("accuracy", "f1", "auc", "sensitivity", "specificity")  # which may be in per cent
AT_MOST_ONE = (*_SHARES, "mcc", "r2")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_CELL = re.compile(rf"({_NUMBER})(%?)(?:(?:±|\+/?-|\()({_NUMBER})%?\)?)?", re.IGNORECASE)
_GAPS = ("", "-", "–", "—", "na", "n/a", "nan")


def read_results(path: Path, metric: str | None) -> tuple[list[Row], list[str]]:
    """Its rows, each with its `place` in the file; and the columns that mean nothing here.

    With `metric`, the first column names the datasets and each other is an algorithm's.
    """
    table = read_table(path, ReadOptions(header=True))
    cells = [[_text(value) for value in column.to_pylist()] for column in table.columns]
    places = [f"{path}, {table.place(row)}" for row in range(len(table))]
    ignored: list[str] = []
    if metric is not None:
        name = match_name(_key(metric), VALUES, "metric")
        rows = [
            {"place": place, "algorithm": algorithm.strip(), "dataset": dataset, name: value}
            for algorithm, values in zip(table.names[1:], cells[1:], strict=True)
            for place, dataset, value in zip(places, cells[0], values, strict=True)
            if value.casefold() not in _GAPS
        ]
    else:
        columns = _known_columns(table.names, cells, ignored, path)
        rows = [
            {"place": place} | {name: values[row] for name, values in columns.items()}
            for row, place in enumerate(places)
        ]
    if not rows:
        raise HbfsError(f"{path} holds no results.")
    _read_numbers(rows, comma=table.delimiter not in (",", None))
    return rows, ignored


def run_and_fold(row: Row) -> tuple[int, int]:
    run, fold = row.get("run", 0), row.get("fold", 0)
    if run % 1 or fold % 1 or min(run, fold) < 0:
        raise HbfsError(f"{row['place']}: run and fold must be whole numbers, 0 or more.")
    return int(run), int(fold)


def _known_columns(
    names: list[str], cells: list[list[str]], ignored: list[str], path: Path
) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for name, values in zip(names, cells, strict=True):
        key = _key(name)
        if key == "features" and _are_numbers(values):  # as papers head a subset's size
            key = "size"
        if key not in (*_KEYS, *VALUES, *SUBSETS, "sd"):
            ignored.append(name)
        elif columns.setdefault(key, values) is not values:
            raise HbfsError(f"{path} has two columns for {key}.")
    if not {"algorithm", "dataset"} <= columns.keys():
        raise HbfsError(
            f"{path} needs the columns algorithm and dataset. For a table with a row for each "
            "dataset and a column for each algorithm, name what it holds: --metric accuracy."
        )
    if not columns.keys() & {*VALUES, *SUBSETS}:
        raise HbfsError(f"{path} has no column of results, such as accuracy, size or mask.")
    return columns


def _are_numbers(values: list[str]) -> bool:
    texts = [re.sub(r"\s*([±(])\s*", r"\1", one) for one in values if one.casefold() not in _GAPS]
    return bool(texts) and all(_CELL.fullmatch(text.replace(",", ".", 1)) for text in texts)


def _read_numbers(rows: list[Row], comma: bool) -> None:
    """A column of shares is in per cent if any value says so or exceeds 1."""
    names = [name for name in (*VALUES, "run", "fold", "sd") if name in rows[0]]
    main = next((name for name in names if name.endswith(MEASURES)), None)
    scales = {}
    for name in names:
        found = [_parse(row, name, comma) for row in rows]
        present = [cell for cell in found if cell]
        share = name.endswith(_SHARES) and any(float(cell[1]) > 1 for cell in present)
        scales[name] = 100 if share or any(cell[2] for cell in present) else 1
        scale = scales.get(main or name, 1) if name == "sd" else scales[name]
        for row, cell in zip(rows, found, strict=True):
            del row[name]
            if cell:
                row[name] = float(cell[1]) / scale
                if name.endswith(_SHARES) and not 0 <= row[name] <= 1:
                    raise HbfsError(f"{row['place']}: {name} cannot be {cell[1]}.")
            if cell and cell[3] and name == main:
                row.setdefault("spread", float(cell[3]) / scale)
    for row in rows:
        if "spread" in row:
            row["sd"] = row.pop("spread")


def _parse(row: Mapping[str, Any], name: str, comma: bool) -> re.Match[str] | None:
    text = "".join(row[name].split()).replace("−", "-")
    if text.casefold() in _GAPS:
        return None
    if not (cell := _CELL.fullmatch(text.replace(",", ".") if comma else text)):
        raise HbfsError(f"{row['place']}: {name} must be a number, not {quoted(row[name])}.")
    return cell


def _key(name: str) -> str:
    key = re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
    return _ALIASES.get(key, key)


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip()
