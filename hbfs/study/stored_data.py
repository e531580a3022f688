"""Reads a stored study's data again, and makes sure that it is the same."""

from collections.abc import Iterator

from hbfs.data.dataset import Dataset
from hbfs.data.leaks.copies import group_copies
from hbfs.data.load import load_dataset
from hbfs.errors import HbfsError
from hbfs.study.cell import DatasetInfo
from hbfs.study.format1 import former_reading


def reload(info: DatasetInfo, given: Dataset | None = None) -> Dataset:
    """The very data that a stored cell was run on."""
    if given is None and info.source is None:
        raise HbfsError(f"{info.name} was passed from Python, so it cannot be read again.")
    for dataset in [given] if given else _readings(info):
        if dataset.digest == info.digest:
            return dataset
        if (grouped := group_copies(dataset)[0]).digest == info.digest:
            return grouped
    if given:
        raise HbfsError(f"{given.name} is not the data that the study was run on.")
    raise HbfsError(
        f"{info.source} no longer holds the data that the study was run on, or the hbfs of that "
        "time misread it."
    )


def _readings(info: DatasetInfo) -> Iterator[Dataset]:
    """The source as it is read today, then as format 1 read it. Only today's error is raised."""
    refusal = None
    for options in (info.options, former_reading(info)):
        try:
            yield load_dataset(str(info.source), **options)
        except HbfsError as error:
            refusal = error if options is info.options else refusal
    if refusal:
        raise refusal
