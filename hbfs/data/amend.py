"""Gives a time order or test rows to a dataset that has been read already."""

from dataclasses import replace

import numpy as np

from hbfs.data.dataset import Dataset
from hbfs.data.formats.dataframe import dataset_table
from hbfs.data.options import ALL, FILE_ORDER, NONE, ReadOptions
from hbfs.data.parsing.column import Column
from hbfs.data.reading import interpret
from hbfs.data.roles import rowwise
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import named, quoted
from hbfs.names import match_name

_READ_BOTH = "Read both tables together instead: load_dataset(first, test=second)."


def with_time(dataset: Dataset, typed: str) -> Dataset:
    names = dataset.feature_names
    if typed not in names and typed.casefold() in (NONE, FILE_ORDER):
        ordinal = np.arange(len(dataset.y), dtype=np.float64)
        return replace(dataset, time=None if typed.casefold() == NONE else ordinal)
    index = names.index(match_name(typed, names, "feature"))
    if len(names) == 1:
        raise HbfsError(f"{quoted(typed)} is the only feature, so it cannot be the time.")
    column = Column("category" if index in dataset.categorical else "number", dataset.X[:, index])
    time = rowwise.time_values(column, lambda row: f"Feature {quoted(typed)}, row {row + 1}")
    others = np.delete(np.arange(len(names)), index)
    return replace(dataset.take_features(others), time=time.copy())


def with_test(dataset: Dataset, test: Dataset | Table) -> Dataset:
    """Only for plain numbers: two tables that were read apart need not share their codes."""
    for one in (dataset, test) if isinstance(test, Dataset) else (dataset,):
        parts = {
            "categories": one.categorical or None,
            "groups": one.groups,
            "a time order": one.time,
            "weights": one.weights,
            "test rows": one.given_test,
        }
        if has := [part for part, value in parts.items() if value is not None]:
            raise HbfsError(
                f"{one.name} has {has[0]}, which another table's cannot be matched to. {_READ_BOTH}"
            )
    names = dataset.feature_names
    if isinstance(test, Dataset):
        test = dataset_table(test, "a Dataset")
    test.tidy_names()
    features = set(names)
    others = [name for name in test.names if name not in features]
    if len(others) != 1:
        raise HbfsError(
            f"The test rows need the features of {dataset.name} and one more column, the target; "
            f"they have {named(others) or 'none'}. {_READ_BOTH}"
        )
    first = dataset_table(dataset, "a Dataset")
    first.names[-1] = others[0]
    task = "regression" if dataset.regression else "classification"
    literal = ReadOptions(task=task, keep=names, groups=NONE, time=NONE, as_is=[ALL])
    both = interpret(first, dataset.name, literal, test).dataset
    return replace(dataset, X=both.X, y=both.y, given_test=both.given_test)
