"""Which features the runs chose, and how alike their choices are."""

import math
from collections import Counter

import pandas as pd

from hbfs.analysis.chosen_features import stability_of
from hbfs.analysis.metrics import STABILITY
from hbfs.report.document import Cell, Table
from hbfs.report.sections.group import Group
from hbfs.report.sections.tables import matrix_table, number_cell, title_notes, titles

_MOST_FEATURES, _MOST_ROWS = 6, 48
_COLUMNS = ["dataset", "algorithm", "selected", "features", "size", "n_features"]
_MEANING = (
    "Stability is Nogueira's index: 1 if every search chooses the same subset, and about 0 for "
    "random ones. Searches share rows, so new data would give less. It needs two searches that do "
    "not both keep every feature."
)


def with_subsets(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[[isinstance(subset, list) and bool(subset) for subset in runs["selected"]]]


def feature_tables(group: Group) -> list[Table]:
    runs = with_subsets(group.runs)
    if runs.empty:
        return []
    names, datasets = titles(runs), runs["dataset"].unique()
    cells = dict(iter(runs[_COLUMNS].groupby(["dataset", "algorithm"], sort=False)))
    indices = {key: _stability(own) for key, own in cells.items()}
    listed = [(dataset, label) for dataset in datasets for label in names]
    notes = [f"Up to {_MOST_FEATURES} features, with the share of searches that chose each."]
    if len(cells) > _MOST_ROWS and group.control in names:
        listed = [(dataset, group.control) for dataset in datasets]
        notes.append("Only the control is listed; --control, --algo or --dataset shows others.")
    rows: list[list[Cell | str]] = [
        [key[0], names[key[1]], number_cell(indices[key], STABILITY), _favourites(cells[key])]
        for key in listed
        if key in cells
    ]
    header = ["Dataset", "Algorithm", STABILITY.label, "Features"]
    title, meanings = f"Features chosen most often, {group.label}", title_notes(runs)
    meanings.insert(0, _MEANING)
    matrix = pd.Series(indices).unstack().reindex(index=datasets, columns=list(names))
    return [
        Table(group.stem("features"), title, header, rows, notes=notes + meanings),
        matrix_table(
            matrix,
            STABILITY,
            group.stem("stability"),
            f"Stability of the chosen subsets, {group.label}",
            columns=names,
            notes=meanings,
        ),
    ]


def _stability(runs: pd.DataFrame) -> float:
    found = stability_of(runs)
    return found.nogueira if found else math.nan


def _favourites(runs: pd.DataFrame) -> str:
    if (runs["size"] == runs["n_features"]).all():
        return "all of them"
    counts = Counter(
        feature
        for selected, names in zip(runs["selected"], runs["features"], strict=True)
        for feature in zip(selected, names, strict=True)
    )
    order = sorted(counts, key=lambda feature: (-counts[feature], feature))
    shown, rest = order[:_MOST_FEATURES], order[_MOST_FEATURES:]
    text = ", ".join(f"{feature[1]} ({counts[feature] / len(runs):.0%})" for feature in shown)
    level = sum(counts[feature] == counts[shown[-1]] for feature in rest)
    return text + f", and {level} more as often" * bool(level)
