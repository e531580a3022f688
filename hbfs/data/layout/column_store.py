"""Rows of text become columns without ever all being Python strings, which take 60 bytes each."""

from array import array
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hbfs.data.parsing.cells import trimmed
from hbfs.data.size_limits import check_size
from hbfs.data.table import cut_columns

_BATCH_CELLS = 250_000
_BLOCK_ROWS = 1000  # cutting a block costs a call for each column, so a wide table has few


class Chunk(NamedTuple):
    """Rows that follow one another in a file, and were parsed at once."""

    first_place: int
    columns: list[pa.ChunkedArray]


class ColumnStore:
    """Cells become Arrow's a batch at a time, and are cut into columns a block at a time."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.places = array("q")  # of each row in its file
        self._cells: list[str] = []
        self._block: list[pa.Array] = []  # batches of cells, row after row
        self._pieces: list[list[pa.Array]] = [[] for _ in range(width)]

    def add(self, place: int, row: list[str]) -> None:
        self._cells += row
        self.places.append(place)
        if len(self._cells) >= _BATCH_CELLS:
            check_size(len(self.places), self.width, exact=False)
            self._end_batch()
            if sum(map(len, self._block)) >= _BLOCK_ROWS * self.width:
                self._end_block()

    def add_chunk(self, chunk: Chunk) -> None:
        """Empties `chunk`, and leaves out its empty rows."""
        self._end_block()
        columns = [trimmed(chunk.columns.pop(0)) for _ in range(self.width)]
        filled = np.zeros(len(columns[0]), dtype=bool)
        for column in columns:
            if not filled.all():
                filled |= pc.not_equal(column, "").to_numpy()
        self.places.frombytes((np.flatnonzero(filled) + chunk.first_place).astype("q").tobytes())
        for pieces, column in zip(self._pieces, columns, strict=True):
            pieces += (column if filled.all() else column.filter(filled)).chunks

    def columns(self) -> list[pa.Array]:
        """Empties the store."""
        self._end_block()
        return [pa.concat_arrays(self._pieces.pop()) for _ in range(self.width)][::-1]

    def _end_batch(self) -> None:
        self._block.append(trimmed(pa.array(self._cells, pa.string())))
        self._cells = []

    def _end_block(self) -> None:
        self._end_batch()
        cells = pa.concat_arrays(self._block)
        self._block = []
        for pieces, column in zip(self._pieces, cut_columns(cells, self.width), strict=True):
            pieces.append(column)
