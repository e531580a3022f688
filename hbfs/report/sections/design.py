"""What a study was made of: its datasets, and its algorithms with their parameters."""

from collections.abc import Callable, Sequence

import pandas as pd

from hbfs.analysis.metrics import Metric
from hbfs.analysis.summary import parameter_values, searched_here
from hbfs.report.document import Cell, Table
from hbfs.report.sections.tables import count_cell, number_cell, title_notes, titles

_MAJORITY = Metric("majority", "majority class", True, 2, "%")


def datasets_table(
    runs: pd.DataFrame,
    name: str = "datasets",
    title: str = "Datasets",
    notes: Sequence[str] = (),
    dimension: Callable[[int], str] | None = None,
) -> Table:
    """`dimension` names the group that a number of features puts a dataset in."""
    facts = ["n_features", "n_rows", "n_classes", "majority"]
    datasets = runs.groupby("dataset", sort=False)[facts].first().astype(float)
    columns: dict[str, Sequence[Cell | str]] = {
        "Dataset": list(datasets.index),
        "Features": [count_cell(count) for count in datasets["n_features"]],
        "Rows": [count_cell(count) for count in datasets["n_rows"]],
        "Classes": [count_cell(n) if n else "regression" for n in datasets["n_classes"]],
    }
    if dimension:
        columns["Dimension"] = [dimension(count) for count in datasets["n_features"]]
    if datasets["majority"].notna().any():
        columns[_MAJORITY.label] = [number_cell(share, _MAJORITY) for share in datasets["majority"]]
    return Table(name, title, list(columns), list(zip(*columns.values(), strict=True)), notes=notes)


def algorithms_table(runs: pd.DataFrame) -> Table:
    names, searched = titles(runs), set(searched_here(runs)["algorithm"])
    # A variant's own k or α is in no setting, and a label may hide it.
    varied = [key for key in ("k", "alpha") if runs.groupby("setting")[key].nunique().max() > 1]
    rows, notes = [], []
    for label, own in runs.groupby("algorithm", sort=False):
        parts = [f"{key} = {value}" for key, value in parameter_values(own.iloc[-1]).items()]
        if label in searched:
            if not isinstance(own["defaults"].iloc[-1], dict):
                parts.append("other defaults" if parts else "defaults")
                notes = ["Store format 1 did not keep the values of defaults."]
            parts += [f"fitness {key} = {values_of(own[key])}" for key in varied]
        absent = "none" if label in searched else "unknown"
        rows.append([names[str(label)], str(label), ", ".join(parts) or absent])
    header = ["Algorithm", "Name in the study", "Parameters"]
    return Table("algorithms", "Algorithms", header, rows, notes=notes + title_notes(runs))


def values_of(column: pd.Series) -> str:
    values = [f"{value:g}" for value in column.dropna().unique()]
    return " or ".join(values) + (" (by variant)" if len(values) > 1 else "")
