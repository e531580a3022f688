"""Invented runs of P1's grid, and tables as frames."""

import numpy as np
import pandas as pd

from hbfs.data.catalogue import entry
from hbfs.papers.paper import load_paper
from hbfs.report.document import Table

LIU = load_paper("liu2024")


def study(accuracy, runs=10, **columns):
    """P1's grid; `accuracy` is dataset × algorithm × run, or broadcasts to it."""
    index = pd.MultiIndex.from_product(
        [LIU.datasets, LIU.algorithms, range(runs)], names=["dataset", "algorithm", "run"]
    )
    values = np.broadcast_to(accuracy, index.levshape).ravel()
    frame = pd.DataFrame({"search_accuracy": values}, index).reset_index()
    return frame.assign(
        n_rows=[entry(name).rows for name in frame["dataset"]],
        n_features=[entry(name).features for name in frame["dataset"]],
        parameters=[{}] * len(frame),
        fitness=1 - values,
        **{
            "fold": 0,
            "split": "",
            "imported": "",
            "size": 6,
            "seconds": 0.1,
            "max_features": None,
            **LIU.settings,
            **columns,
        },
    )


def cells(document, name):
    """A table's cells, by its first column and its header."""
    (table,) = [table for table in document.find(Table) if table.name == name]
    frame = pd.DataFrame(table.cells(table.rows), columns=table.header)
    return frame.set_axis([cell.text for cell in frame.iloc[:, 0]]).iloc[:, 1:]


def numbers(document, name):
    return cells(document, name).map(lambda cell: cell.value)
