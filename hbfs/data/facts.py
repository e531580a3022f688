"""What `hbfs inspect` shows of a reading, as plain data."""

from typing import Any

import numpy as np

from hbfs.data.options import FILE_ORDER
from hbfs.data.reading import CONSTANT, Reading


def facts_of(reading: Reading) -> dict[str, Any]:
    """`features` counts the source's feature columns; `searched` leaves out the constant ones."""
    dataset = reading.dataset
    classes = dataset.y[:0] if dataset.regression else dataset.y
    labels, counts = np.unique(classes, return_counts=True)
    constant = list(reading.left_out.values()).count(CONSTANT)
    return {
        "name": dataset.name,
        "format": reading.table.how[0],
        "rows": len(dataset.y),
        "rows_without_target": len(reading.table) - len(reading.rows),
        "features": len(dataset.feature_names) + constant,
        "searched": len(dataset.feature_names),
        "target": reading.target,
        "task": "regression" if dataset.regression else "classification",
        "classes": None if dataset.regression else len(labels),
        "class_counts": {str(label): int(n) for label, n in zip(labels, counts, strict=True)},
        "missing": int(np.isnan(dataset.X).sum()),
        "groups": reading.groups,
        "time": reading.time or (None if dataset.time is None else FILE_ORDER),
        "weights": reading.weights,
        "test_rows": len(dataset.y) - len(reading.rows),
        "left_out": reading.left_out,
        "notes": reading.notes,
        "columns": [_feature(reading, index) for index in range(len(dataset.feature_names))],
    }


def _feature(reading: Reading, index: int) -> dict[str, Any]:
    values = reading.dataset.X[:, index]
    present = np.unique(values[~np.isnan(values)])
    kind = reading.kinds[index]
    ranged = kind == "number" and len(present)
    return {
        "name": reading.dataset.feature_names[index],
        "kind": kind,
        "distinct": len(present),
        "missing": int(np.isnan(values).sum()),
        "min": float(present[0]) if ranged else None,
        "max": float(present[-1]) if ranged else None,
    }
