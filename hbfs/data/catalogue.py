"""The bundled benchmark datasets: what they are, where they come from, and loading them."""

import tomllib
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.resources import bundled

if TYPE_CHECKING:
    from hbfs.data.dataset import Dataset


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    rows: int
    features: int
    classes: int
    sha256: str
    source: str  # the package that the values come from
    credit: str
    licence: str
    uci: int | None = None
    doi: str = ""
    repairs: str = ""
    notes: str = ""
    names_from: str = ""  # the copy that confirms the columns' names; without one they are f1..fn
    relevant: tuple[str, ...] = ()  # the features that decide the class, where that is known

    def content(self) -> bytes:
        """The CSV file, refused if it is not the one that published results were made with."""
        path = bundled("datasets") / f"{self.name}.csv"
        content = path.read_bytes()
        if sha256(content).hexdigest() != self.sha256:
            raise HbfsError(f"{path} does not match its checksum. Restore it or reinstall hbfs.")
        return content


@cache
def _entries() -> dict[str, Entry]:
    text = (bundled("datasets") / "catalogue.toml").read_text(encoding="utf-8")
    return {
        name: Entry(name, **(fields | {"relevant": tuple(fields.get("relevant", ()))}))
        for name, fields in tomllib.loads(text).items()
    }


def dataset_names() -> list[str]:
    return list(_entries())


def is_bundled(name: str) -> bool:
    spellings = {spelling.casefold() for spelling in (*_entries(), *_short_names())}
    return name.strip().casefold() in spellings


def entry(name: str) -> Entry:
    """A bundled set's shape, checksum, source and credit. Letter case and `EW` are optional."""
    return _entries()[match_name(name, _entries(), "dataset", _short_names())]


def _short_names() -> dict[str, str]:
    return {name.removesuffix("EW"): name for name in _entries()}


def load_bundled(name: str) -> "Dataset":
    """Every column as a number and unscaled, as the papers use them."""
    import numpy as np

    from hbfs.data.dataset import Dataset

    found = entry(name)
    header, *lines = found.content().decode("ascii").splitlines()
    table = np.loadtxt(lines, delimiter=",")
    return Dataset(
        name=found.name,
        X=np.ascontiguousarray(table[:, :-1]),
        y=table[:, -1].astype(np.int64),
        feature_names=header.split(",")[:-1],
        scaling="none",
        bundled=True,
    )
