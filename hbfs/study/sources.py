"""The datasets that a study names, loaded once each."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hbfs.data.catalogue import dataset_names, entry
from hbfs.data.dataset import Dataset
from hbfs.data.leaks.copies import group_copies
from hbfs.data.load import is_bundled, load_dataset, read_source
from hbfs.errors import HbfsError
from hbfs.scoring.measures import positive_class
from hbfs.study.cell import DatasetInfo, checksum

FILE_OPTIONS = ("test", "labels")  # reading options that name a file


class _Request(NamedTuple):
    source: Any  # a name, a path, an address, a DataFrame or a Dataset
    options: dict[str, Any]
    name: str | None = None


class Sources:
    def __init__(self, reading: Mapping[str, Any]) -> None:
        self.reading = self.located(reading, Path())  # options from the command line
        self.datasets: dict[str, Dataset] = {}  # by name
        self.notes: list[str] = []  # how each file was read
        self._loaded: dict[str, DatasetInfo] = {}

    @staticmethod
    def located(options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        """The reading options, with those that name a file valid from any working folder."""
        return {
            key: _located(Path(value), folder)
            if key in FILE_OPTIONS and isinstance(value, str | Path)
            else value
            for key, value in options.items()
        }

    def resolve(
        self, specs: list[Any], folder: Path, shared: Mapping[str, Any] = {}
    ) -> list[DatasetInfo]:
        """A spec is a name, a path, several with commas, a config's table, or a Dataset.

        Its own reading options override the config's `shared` ones, and flags override both.
        """
        wanted = [request for spec in specs for request in _requests(spec, folder)]
        if not wanted:
            raise HbfsError("Name at least one dataset; `hbfs list` shows them.")
        has_files = any(not is_bundled(request.source) for request in wanted)
        infos = []
        for source, options, name in wanted:
            # Beside a file, --target and its like are meant for the file.
            if not (is_bundled(source) and has_files):
                options = {**shared, **options, **self.reading}
            infos.append(self._load(source, options, name))
        return list({info.name: info for info in infos}.values())

    def _load(self, source: Any, options: dict[str, Any], name: str | None) -> DatasetInfo:
        files = source, *(options.get(key, "") for key in FILE_OPTIONS)
        if not all(isinstance(file, str) for file in files):
            dataset = load_dataset(source, **options)
            return self._admit(replace(dataset, name=name) if name else dataset, None, {})
        options = json.loads(json.dumps(options, default=str))
        key = checksum(source, options, name)
        if key in self._loaded:
            return self._loaded[key]
        bundled = is_bundled(source)
        if bundled and not options:
            dataset = load_dataset(source)
        else:
            reading = read_source(source, **options)
            dataset = reading.dataset
            self.notes += reading.notes
            if bundled and dataset.digest != load_dataset(source).digest:
                name = name or f"{source} (altered)"
        named = replace(dataset, name=name or dataset.name)
        return self._loaded.setdefault(key, self._admit(named, source, options))

    def _admit(self, dataset: Dataset, source: str | None, options: dict[str, Any]) -> DatasetInfo:
        dataset, copies = group_copies(dataset)
        if self.datasets.setdefault(dataset.name, dataset).digest != dataset.digest:
            raise HbfsError(
                f"Two different datasets are called {dataset.name!r}. Rename one, or name "
                'them in a config: datasets = [{ path = "...", name = "..." }].'
            )
        notes = list(dataset.notes)
        if copies:
            notes.append(f"Rows that repeat another ({copies:,}) stay with it in every split.")
            self.notes.append(f"{dataset.name}: {notes[-1]}")
        counts = np.zeros(0) if dataset.regression else np.unique_counts(dataset.targets).counts
        return DatasetInfo(
            name=dataset.name,
            digest=dataset.digest,
            rows=len(dataset.y),
            classes=len(counts),
            feature_names=list(map(str, dataset.feature_names)),
            source=source,
            options=options,
            majority=float(counts.max() / counts.sum()) if len(counts) else None,
            positive=positive_class(dataset) if len(counts) == 2 else 0,
            notes=notes,
        )


def _requests(spec: Any, folder: Path) -> Iterator[_Request]:
    if _is_table(spec):
        yield _Request(spec, {})
    elif isinstance(spec, Mapping):
        options = {str(key).casefold(): spec[key] for key in spec}
        path, name = options.pop("path", None), options.pop("name", None)
        source = name if path is None else path
        known = isinstance(source, str | Path) or _is_table(source)
        if not known or not isinstance(name, str | None):
            raise HbfsError(f"The dataset {dict(spec)} needs a path, as text.")
        source = source if _is_table(source) else _located(source, folder)
        yield _Request(source, Sources.located(options, folder), None if path is None else name)
    elif isinstance(spec, Path) or (isinstance(spec, str) and _exists(spec, folder)):
        yield _Request(_located(spec, folder), {})
    elif isinstance(spec, str):
        for part in filter(None, map(str.strip, spec.split(","))):
            for source in dataset_names() if part.casefold() == "all" else [part]:
                yield _Request(_located(source, folder), {})
    else:
        raise HbfsError(
            "A dataset is a name, a path, a DataFrame or what load_dataset returns, "
            f"not {type(spec).__name__}."
        )


def _is_table(source: Any) -> bool:
    return isinstance(source, Dataset) or hasattr(source, "columns")


def _located(source: Any, folder: Path) -> str:
    """A bundled name, an address or an absolute path, which hold in any working folder."""
    if isinstance(source, str):
        if is_bundled(source):
            return entry(source).name
        # A mistyped name, or an address such as uci:45, is the reader's to deal with.
        if re.fullmatch(r"[^./\\]*|\w+://.*", source) and not _exists(source, folder):
            return source
    return os.path.abspath(folder / os.path.expanduser(source))  # noqa: PTH100, PTH111


def _exists(source: str, folder: Path) -> bool:
    # Path's own methods raise on a name that is too long, or that starts with an unknown ~user.
    return os.path.isfile(folder / os.path.expanduser(source))  # noqa: PTH111, PTH113
