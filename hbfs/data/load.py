"""A name, a path or a DataFrame becomes a dataset."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from hbfs.data import catalogue
from hbfs.data.options import ALL, FILE_ORDER, NONE, ReadOptions
from hbfs.errors import HbfsError
from hbfs.keywords import ReadKeywords, Source

if TYPE_CHECKING:
    from hbfs.data.dataset import Dataset
    from hbfs.data.reading import Reading
    from hbfs.data.table import Table

_REMOTE = ("uci:", "openml:")
_ASU = "asu:"
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")


def load_dataset(
    name_or_path: "Source | Dataset",
    target: str | int | None = None,
    **options: Unpack[ReadKeywords],
) -> "Dataset":
    """Reads a table as the commands do.

    Args:
        name_or_path: A bundled name, a file, `asu:NAME`, `uci:ID`, `openml:ID` or a DataFrame.
            A `Dataset` is returned as it is, and takes only `time` and `test`.
        target: The column to predict: its name, its number from 1, "first" or "last".
        **options: The flags of `hbfs inspect`; see `hbfs.keywords.ReadKeywords`.

    Returns:
        The features and the target. Its `notes` name any leak, and what was inferred or mended.
    """
    from hbfs.data.dataset import Dataset

    given = ReadOptions.parse({"target": target, **options})
    plain = given.test is None and given == ReadOptions()
    if isinstance(name_or_path, Dataset):
        return name_or_path if plain else _amended(name_or_path, given)
    if plain and is_bundled(name_or_path):
        return catalogue.load_bundled(str(name_or_path))
    return read_source(name_or_path, target, **options).dataset


def read_source(
    source: Source, target: str | int | None = None, **options: Unpack[ReadKeywords]
) -> "Reading":
    """Like `load_dataset`, with the original values and an account of the reading."""
    from hbfs.data.reading import interpret

    given = ReadOptions.parse({"target": target, **options})
    if is_bundled(source):
        return _read_bundled(catalogue.entry(str(source)), given)
    if _is_asu(source) and given.target is None:
        given = replace(given, task=given.task or "classification")
    table = _table(source, given)
    test = _test_table(given, source)
    with _errors_naming(source):
        return interpret(table, _name(source), given, test)


def is_bundled(source: object) -> bool:
    """A bundled name wins over a file of that name, which `./` reaches."""
    return isinstance(source, str) and catalogue.is_bundled(source)


def _table(source: Source, options: ReadOptions) -> "Table":
    """With a sample in each row, and with any labels from a second file."""
    from hbfs.data.layout.grid import check_width
    from hbfs.data.layout.orientation import upright

    table = read_table(source, options)
    with _errors_naming(source):
        table = upright(table, options)
        if options.labels is not None:
            from hbfs.data.label_file import with_labels

            table = with_labels(table, user_path(options.labels), options)
        check_width(len(table.columns), table.unit)
    return table


def read_table(source: Source, options: ReadOptions) -> "Table":
    """The columns as the source has them."""
    if not isinstance(source, str | os.PathLike):
        from hbfs.data.formats.dataframe import as_table, is_frame

        if not is_frame(source):
            kind = type(source).__name__
            raise HbfsError(f"A dataset is a name, a path or a DataFrame, not {kind}.")
        frame: Any = source
        if options.transpose and hasattr(frame, "reset_index"):  # the index names the features
            frame = frame.reset_index(drop=frame.index.dtype.kind == "i" and not frame.index.name)
        return as_table(frame)
    if is_bundled(source):
        from hbfs.data.formats.dataframe import dataset_table

        return dataset_table(catalogue.load_bundled(str(source)), "a bundled dataset")
    if _is_remote(source):
        from hbfs.data.remote.uci_openml import fetch

        with _errors_naming(source):
            return fetch(str(source).casefold())
    from hbfs.data.formats.detect import read_file

    if _is_asu(source):
        from hbfs.data.remote.asu import asu_file

        with _errors_naming(source):
            return read_file(asu_file(str(source)[len(_ASU) :]), options)
    path = _existing(source)
    with _errors_naming(source):
        return read_file(path, options)


def _test_table(options: ReadOptions, first: "Source | None") -> "Table | None":
    if options.test is None:
        return None
    if options.labels is not None:
        raise HbfsError("--labels cannot go with --test. Put the target in both files.")
    paths = [Path(one) for one in (first, options.test) if isinstance(one, str | os.PathLike)]
    alike = len(paths) == 2 and paths[0].suffix == paths[1].suffix
    return _table(options.test, replace(options, sheet=options.sheet if alike else None))


@contextmanager
def _errors_naming(source: Source) -> Iterator[None]:
    """Puts a file's name before the message of any error."""
    try:
        yield
    except HbfsError as error:
        if not isinstance(source, str | os.PathLike):
            raise
        raise HbfsError(f"{source}: {error}") from None


def _is_remote(source: Source) -> bool:
    return isinstance(source, str) and source.casefold().startswith(_REMOTE)


def _is_asu(source: Source) -> bool:
    return isinstance(source, str) and source.casefold().startswith(_ASU)


def user_path(typed: "str | os.PathLike[str]") -> Path:
    return Path(os.path.expanduser(typed))  # noqa: PTH111 - Path's own fails on "~$book.xlsx"


def _existing(source: "str | os.PathLike[str]") -> Path:
    path = user_path(source)
    if path.exists() and not path.is_dir():
        return path
    if isinstance(source, str) and not path.suffix and path.name == source and not path.exists():
        catalogue.entry(source)  # refuses the name, with a suggestion
    if "://" in str(source):
        raise HbfsError(f"{source} is an address. Download the file and give its path.")
    raise HbfsError(f"{source} is a folder, not a file." if path.is_dir() else f"No file {source}.")


def _name(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return "data"
    if _is_remote(source):
        return str(source).casefold().replace(":", "-")
    if _is_asu(source):
        from hbfs.data.remote.asu import asu_set

        return asu_set(str(source)[len(_ASU) :]).name
    path = Path(source)
    return Path(path.stem).stem if path.suffix.casefold() in _COMPRESSED else path.stem


def _read_bundled(entry: catalogue.Entry, options: ReadOptions) -> "Reading":
    """As the papers use it: unscaled, with its constant column, and with nothing inferred."""
    from hbfs.data.reading import interpret

    table = _table(entry.name, options)
    unwanted = table.find_all(options.drop)
    if options.time and options.time.casefold() not in (NONE, FILE_ORDER):
        unwanted.add(table.find(options.time))
    keep = [name for index, name in enumerate(table.names[:-1]) if index not in unwanted]
    literal = replace(
        options,
        keep=[*keep, *options.keep],
        groups=options.groups or NONE,
        time=options.time or NONE,
        as_is=[ALL],
    )
    reading = interpret(table, entry.name, literal, _test_table(options, None))
    return replace(reading, dataset=replace(reading.dataset, scaling="none", bundled=True))


def _amended(dataset: "Dataset", options: ReadOptions) -> "Dataset":
    from hbfs.data.amend import with_test, with_time
    from hbfs.data.dataset import Dataset

    if replace(options, time=None, test=None) != ReadOptions():
        raise HbfsError(
            f"{dataset.name} is a Dataset already, so of the reading options only time and test "
            "apply. Give the others to load_dataset with the file or the DataFrame."
        )
    if isinstance(options.test, Dataset):
        dataset = with_test(dataset, options.test)
    elif (table := _test_table(options, None)) is not None:
        with _errors_naming(options.test):
            dataset = with_test(dataset, table)
    return dataset if options.time is None else with_time(dataset, options.time)
