"""Tables with a feature in each row and a sample in each column, as gene tables come."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hbfs.data.naming import label_columns, names_a_label, names_an_id
from hbfs.data.options import ReadOptions
from hbfs.data.parsing.cells import NUMBER_GAPS, is_quantity, is_word
from hbfs.data.parsing.numbers import numbers_among
from hbfs.data.size_limits import check_size
from hbfs.data.table import TRANSPOSED, Table, as_text, cut_columns, tidy_name
from hbfs.errors import HbfsError
from hbfs.messages import quoted

_SAMPLED_ROWS, _SAMPLED_COLUMNS, _END_ROWS = 50, 60, 3
_FEWEST_SAMPLES, _MOST_CLASSES = 5, 20


def upright(table: Table, options: ReadOptions) -> Table:
    """The table with a sample in each row."""
    if options.transpose is False or TRANSPOSED in table.how:
        return table
    if options.transpose and table.targets:
        raise HbfsError(f"As {table.how[0]} it has a sample in each row: leave out --transpose.")
    if options.transpose or (not options.labels and _has_row_of_labels(table, options.target)):
        return transposed(table)
    return table


def transposed(table: Table) -> Table:
    """The header becomes the samples' names, and the first column of text the features'."""
    described = _describing_columns(table)
    samples = [index for index in range(len(table.columns)) if index not in described]
    check_size(len(samples), len(table))
    heading = _heading(table)
    names = [line[described[0]] if described else "" for line in heading]
    if described:
        names += as_text(table.columns[described[0]]).fill_null("").to_pylist()
    else:
        names += [f"f{number}" for number in range(1, len(table) + 1)]
    columns = [pa.array([line[index] for index in samples], pa.string()) for line in heading]
    ids = [row for row, column in enumerate(columns) if len(pc.unique(column)) == len(samples)]
    if ids and not names_an_id(names[ids[0]]):
        names[ids[0]] = "sample"  # the corner says what the rows were, such as genes
    columns += _rows_as_columns([table.columns[index] for index in samples], len(table))
    # The lines under the header have become columns, so they no longer count as skipped.
    how = [*(part for part in table.how if not (table.subheads and "skipped" in part)), TRANSPOSED]
    how += [f"without the text in {quoted(table.names[i] or i + 1)}" for i in described[1:]]
    places = [index + 1 for index in samples]
    return Table(names, columns, how, places, "column", ids=ids, delimiter=table.delimiter)


def _rows_as_columns(columns: list[pa.Array], rows: int) -> list[pa.Array]:
    if all(pa.types.is_floating(c.type) or pa.types.is_integer(c.type) for c in columns):
        cells = pa.concat_arrays([column.cast(pa.float64(), safe=False) for column in columns])
    else:
        cells = pa.concat_arrays(list(map(as_text, columns)))
    return cut_columns(cells, rows) if rows else []


def _heading(table: Table) -> list[list[str]]:
    return [table.names, *table.subheads] if any(table.names) else []


def _sample(column: pa.Array) -> list[str]:
    cells = as_text(column[:_SAMPLED_ROWS]).to_pylist()
    return [cell for cell in cells if cell is not None and cell not in NUMBER_GAPS]


def _is_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_quantity, cells)) > len(cells)


def _describing_columns(table: Table) -> list[int]:
    """The columns that are about the features, not samples. The first has their names."""
    samples = list(map(_sample, table.columns))
    text = [index for index, cells in enumerate(samples) if not _is_numbers(cells)]
    if 2 * len(text) > len(samples):  # such as genotypes
        varied = [i for i in text if 2 * len(set(samples[i])) > len(samples[i]) or not samples[i]]
        text = varied if 2 * len(varied) <= len(samples) else varied[:1]
    # Genes also go by numbers, and a spectrum's features by their wavelengths.
    numbers, corner = numbers_among(samples[0]), table.names[0]
    ascending = sorted(numbers)
    numbered = all(n % 1 == 0 for n in numbers) or numbers in (ascending, ascending[::-1])
    titled = any(table.names) and not any(map(str.isdigit, corner))
    if 0 not in text and titled and numbered and len(set(numbers)) == len(numbers):
        text.insert(0, 0)
    if len(text) == len(samples):
        raise HbfsError("It has no column of values to transpose.")
    return text


def _has_row_of_labels(table: Table, target: str | None) -> bool:
    """Whether the first column names the rows, and one of those holds the samples' classes.

    Where that is likely but not sure, it asks.
    """
    if not _may_name_features(table):
        return False
    spread = np.linspace(1, len(table.columns) - 1, _SAMPLED_COLUMNS)
    shown = np.unique(spread.astype(int)).tolist()
    wanted = tidy_name(target or "").casefold()
    is_column = bool(wanted) and wanted in map(str.casefold, table.names)
    lines = _outer_lines(table, shown, wanted)
    if wanted and not is_column and wanted in (name.casefold() for name, *_ in lines):
        return True
    classes = [name for name, *cells in lines if _is_classes(cells)]
    numeric = sum(_is_numbers(_sample(table.columns[i])) for i in shown) > len(shown) / 2
    worded = [name for name, *cells in lines if name in classes and not _is_numbers(cells)]
    worded = worded if numeric else []
    # Among rows named X, Y and Z, the name Y says nothing.
    labelled = [
        name for name, *_ in lines if names_a_label(name) and (len(name) > 1 or classes == [name])
    ]
    if not target and len(labelled) == 1 and (labelled[0] in worded or classes == labelled):
        return True
    # Samples have numbers in their names. Under height or mass, repeated words are units.
    numbered = all(re.search(r"\d|^$", table.names[index]) for index in shown)
    doubts = [name for name in worded if name and (numbered or name == lines[0][0])]
    doubts += [name for name in labelled if numbered or (name in classes and not is_column)]
    if doubts:
        raise HbfsError(
            f"The row {quoted(doubts[0])} looks like the labels of samples that stand in columns. "
            "Pass --transpose if the features are in rows, or --no-transpose if they are not."
        )
    return False


def _may_name_features(table: Table) -> bool:
    """Whether the first column is text that seldom repeats, and no other is named as the target."""
    if table.targets or len(table.columns) <= _FEWEST_SAMPLES:
        return False
    first = _sample(table.columns[0])
    varied = 4 * len(set(first)) > 3 * len(first)
    ends = as_text(table.columns[0][-_END_ROWS:]).drop_null().to_pylist()
    heads = [line[0] for line in table.subheads]
    return (
        varied and any(map(is_word, (*first, *ends, *heads))) and not label_columns(table.names[1:])
    )


def _outer_lines(table: Table, shown: list[int], wanted: str) -> list[list[str]]:
    """The header, the first and last rows, and the row named `wanted`: a name, then some cells."""
    rows = {*range(len(table))[:_END_ROWS], *range(len(table))[-_END_ROWS:]}
    if wanted:
        names = pc.utf8_lower(as_text(table.columns[0]))
        rows.update(pc.indices_nonzero(pc.equal(names, wanted)).to_pylist()[:1])
    columns = [0, *shown]
    body = (as_text(table.columns[i].take(sorted(rows))).fill_null("").to_pylist() for i in columns)
    heading = [[line[index] for index in columns] for line in _heading(table)]
    return [*heading, *map(list, zip(*body, strict=True))]


def _is_classes(cells: Sequence[str]) -> bool:
    counts = Counter(cell for cell in cells if cell not in NUMBER_GAPS)
    return 2 <= len(counts) <= min(_MOST_CLASSES, counts.total() / 2)
