"""`uci:ID` and `openml:ID`, fetched once by their repositories' clients and then kept."""

import json
import socket
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPException
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from hbfs.atomic import replacing
from hbfs.data.formats.dataframe import frame_table
from hbfs.data.remote.cache import TIMEOUT, cache_folder
from hbfs.data.size_limits import check_size
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import quoted


class Download(NamedTuple):
    frame: pd.DataFrame
    title: str
    targets: list[str]
    ids: list[str]  # and whatever else the repository says is not a feature
    warnings: list[str]


def fetch(source: str) -> Table:
    repository, _, number = source.partition(":")
    site, client = _CLIENTS[repository]
    if not number.strip().isdecimal() or int(number) == 0:
        raise HbfsError(f"Give the dataset's number at {site}, as in {repository}:53.")
    path = cache_folder() / f"{repository}-{int(number)}.parquet"
    cached = None
    with suppress(OSError, pa.ArrowException, KeyError, TypeError):  # absent or damaged
        stored = pq.ParquetFile(path).read()
        cached = _table(stored, site, cached=True)
        # What version 0.1.0 kept of OpenML lacks its warnings and a sparse set's categories.
        if repository == "uci" or "warnings" in json.loads(stored.schema.metadata[b"hbfs"]):
            return cached
    try:
        with _time_limited():
            download = client(int(number))
    except HbfsError:
        raise
    except (OSError, HTTPException) as error:
        if cached is not None:
            return cached
        raise HbfsError(
            f"It is not cached, and {site} cannot be reached ({error}). "
            "Check the connection, or download the file and give its path."
        ) from None
    except Exception as error:  # the clients' own errors, such as for an unknown number
        raise HbfsError(f"{site} cannot supply it: {error}") from None
    table = frame_table(download.frame)
    about = {key: value for key, value in download._asdict().items() if key != "frame"}
    stored = pa.table(table.columns, names=table.names, metadata={"hbfs": json.dumps(about)})
    with suppress(OSError):  # a read-only home only costs another download
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            pq.write_table(stored, draft)
    return _table(stored, site)


@contextmanager
def _time_limited() -> Iterator[None]:
    """Neither client takes a time-out, but their sockets take the default."""
    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(TIMEOUT)
    try:
        yield
    finally:
        socket.setdefaulttimeout(usual)


def _table(stored: pa.Table, site: str, cached: bool = False) -> Table:
    about = json.loads(stored.schema.metadata[b"hbfs"])
    names = stored.column_names
    targets = [names.index(name) for name in about["targets"]]
    ids = [names.index(name) for name in about["ids"]]
    return Table(
        names,
        [column.combine_chunks() for column in stored.columns],
        [f"{site}'s {quoted(about['title'])}" + (" (cached)" if cached else "")],
        targets=targets,
        # Of several targets the user picks one, and the others must not become features.
        ids=ids + targets if len(targets) > 1 else ids,
        warnings=about.get("warnings", []),
    )


def _from_uci(number: int) -> Download:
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
        frame, found.metadata.name, having("role", "Target"), having("role", "ID", "Other"), []
    )


def _as_labels(codes: pd.Series) -> pd.Series:
    """Parquet gives a category back as one only if its levels are text."""
    return codes.map("{:.15g}".format, na_action="ignore").astype("category")


def _from_openml(number: int) -> Download:
    from sklearn.datasets import fetch_openml

    # Without a folder the client downloads the file twice, once for its checksum.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        # The client warns and retries, eight time-outs in all. As an error, that ends at two.
        warnings.filterwarnings("error", "A network error")
        fetch = partial(fetch_openml, data_id=number, data_home=folder, parser="liac-arff")
        try:
            # Asked for the target, the client refuses gaps in it and drops a sparse one's zeros.
            found: Any = fetch(target_column=None)
        except UserWarning as retry:
            raise retry.__context__ or retry from None
        except Exception as error:
            # liac-arff knows no dates. It comes first as pandas' parser fails on numeric levels.
            if "@ATTRIBUTE type" not in str(error):
                raise
            fetch = partial(fetch, parser="pandas")
            found = fetch(target_column=None)
        frame = _sparse_frame(found) if found.frame is None else found.frame
        declared = found.details.get("default_target_attribute") or ""
        targets = [declared] if declared in frame else list(map(str.strip, declared.split(",")))
        if not set(targets) <= set(frame):  # the description can lag behind the columns' flags
            targets = fetch().target_names
    said = dict.fromkeys(str(warning.message) for warning in caught)
    cautions = [text for text in said if text.startswith(("Version", "OpenML"))]
    return Download(frame, found.details["name"], [t for t in targets if t in frame], [], cautions)


def _sparse_frame(found: Any) -> pd.DataFrame:
    """The client gives a category as its levels' numbers."""

    check_size(*found.data.shape)
    frame = pd.DataFrame(found.data.toarray(), columns=found.feature_names)
    for name, levels in found.categories.items():
        frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), levels)
    return frame


_CLIENTS: dict[str, tuple[str, Callable[[int], Download]]] = {
    "uci": ("UCI", _from_uci),
    "openml": ("OpenML", _from_openml),
}
