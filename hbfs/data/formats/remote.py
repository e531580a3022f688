"""`uci:ID` and `openml:ID`, fetched once by their repositories' clients and then kept."""

import json
import os
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from hbfs.data.limits import check_size
from hbfs.data.table import Table, frame_table
from hbfs.data.wording import quoted
from hbfs.errors import HbfsError

if TYPE_CHECKING:
    import pandas as pd


class Download(NamedTuple):
    frame: "pd.DataFrame"
    title: str
    targets: list[str]
    ids: list[str]  # and whatever else the repository says is not a feature


def fetch(source: str) -> Table:
    repository, _, number = source.partition(":")
    site, client = _CLIENTS[repository]
    if not number.strip().isdecimal() or int(number) == 0:
        raise HbfsError(f"Give the dataset's number at {site}, as in {repository}:53.")
    path = cache_folder() / f"{repository}-{int(number)}.parquet"
    with suppress(OSError, pa.ArrowException, KeyError, TypeError):  # absent or damaged
        return _table(pq.ParquetFile(path).read(), f"{site}'s {{}} (cached)")
    try:
        download = client(int(number))
    except (OSError, HTTPException) as error:
        raise HbfsError(
            f"It is not cached, and {site} cannot be reached ({error}). "
            "Check the connection, or download the file and give its path."
        ) from None
    except Exception as error:  # the clients' own errors, such as for an unknown number
        raise HbfsError(f"{site} cannot supply it: {error}") from None
    table = frame_table(download.frame)
    about = {"title": download.title, "targets": download.targets, "ids": download.ids}
    stored = pa.table(table.columns, names=table.names, metadata={"hbfs": json.dumps(about)})
    with suppress(OSError):  # a read-only home only costs another download
        _keep(stored, path)
    return _table(stored, f"{site}'s {{}}")


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hbfs"
    return Path(os.environ.get("HBFS_CACHE") or usual)


def _keep(stored: pa.Table, path: Path) -> None:
    """Whole or not at all, even when several processes fetch at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        pq.write_table(stored, Path(folder) / path.name)
        (Path(folder) / path.name).replace(path)


def _table(stored: pa.Table, how: str) -> Table:
    about = json.loads(stored.schema.metadata[b"hbfs"])
    names = stored.column_names
    targets = [names.index(name) for name in about["targets"]]
    # With several targets the user picks one, and the others must not become features.
    others = [*(names.index(name) for name in about["ids"]), *targets]
    return Table(
        names,
        [column.combine_chunks() for column in stored.columns],
        [how.format(quoted(about["title"]))],
        targets=targets,
        ids=others if len(targets) > 1 else others[: len(about["ids"])],
    )


def _from_uci(number: int) -> Download:
    import pandas as pd
    import ucimlrepo

    found = ucimlrepo.fetch_ucirepo(id=number)
    frame, variables = found.data.original, found.variables
    if frame.select_dtypes(exclude="number").isna().any(axis=None):
        # The client takes the labels None and NA for gaps, where UCI writes NaN or nothing.
        frame = pd.read_csv(found.metadata.data_url, keep_default_na=False, na_values=["", "NaN"])

    def having(field: str, *values: str) -> list[str]:
        return [name for name in variables["name"][variables[field].isin(values)] if name in frame]

    coded = [name for name in having("type", "Categorical") if frame[name].dtype.kind in "iuf"]
    frame = frame.assign(**{name: _as_labels(frame[name]) for name in coded})
    return Download(
        frame, found.metadata.name, having("role", "Target"), having("role", "ID", "Other")
    )


def _as_labels(codes: "pd.Series") -> "pd.Series":
    """Parquet gives a category back as one only if its levels are text."""
    return codes.map("{:.15g}".format, na_action="ignore").astype("category")


def _from_openml(number: int) -> Download:
    import pandas as pd
    from sklearn.datasets import fetch_openml

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns of each retry, and of a dataset's versions
        found: Any = fetch_openml(data_id=number, as_frame="auto", cache=False, n_retries=1)
    frame = found.frame
    if frame is None:  # sparse
        check_size(*found.data.shape)
        frame = pd.DataFrame(found.data.toarray(), columns=found.feature_names)
        if found.target_names:
            frame[found.target_names] = found.target.reshape(len(frame), -1)
    return Download(frame, found.details["name"], list(found.target_names), [])


_CLIENTS: dict[str, tuple[str, Callable[[int], Download]]] = {
    "uci": ("UCI", _from_uci),
    "openml": ("OpenML", _from_openml),
}
