"""Small files that hold more than the limit are refused before they are unpacked."""

import io
import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import scipy.io

from hbfs.data import size_limits

ROWS, LONG = 400, "x" * 2000
COLUMNS = {"a": np.arange(ROWS) % 7, "class": np.arange(ROWS) % 2}


def parquet(column, **options):
    return lambda path: pq.write_table(pa.table({"note": column, **COLUMNS}), path, **options)


def workbook(path):
    """With the text stored once, as Excel has it."""
    book = openpyxl.Workbook()
    for row in [["note", *COLUMNS], *zip([9] * ROWS, *COLUMNS.values(), strict=True)]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in set(old.namelist()) - {"xl/sharedStrings.xml"}:
            new.writestr(name, old.read(name).replace(b't="n"><v>9<', b't="s"><v>3<'))
        texts = "".join(f"<si><t>{text}</t></si>" for text in ("note", *COLUMNS, LONG))
        new.writestr("xl/sharedStrings.xml", f"<sst>{texts}</sst>")


def open_document(path):
    row = f'<table:table-row table:number-rows-repeated="{ROWS}">{{}}</table:table-row>'
    cell = (
        f'<table:table-cell office:value-type="string"><text:p>{LONG}</text:p></table:table-cell>'
    )
    with zipfile.ZipFile(path, "w") as parts:
        parts.writestr(
            "content.xml", f'<table:table table:name="a">{row.format(cell)}</table:table>'
        )


def zipped_npz(path):
    np.savez_compressed(file := io.BytesIO(), X=np.zeros((ROWS, 200)))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.npz", file.getvalue())


def hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("cube", (ROWS, 20, 10), "f8")


def sparse_arff(path):
    head = f"@relation r\n@attribute note {{{LONG},b}}\n@attribute class {{a,b}}\n@data\n"
    path.write_text(head + "{1 b}\n" * ROWS)


DELTA = {"use_dictionary": False, "column_encoding": {"note": "DELTA_BYTE_ARRAY"}}
FILES = {
    "parquet text": parquet([LONG] * ROWS),
    "parquet category": parquet(pa.array([LONG] * ROWS).dictionary_encode()),
    "parquet pages": parquet([LONG] * ROWS, use_dictionary=False),
    "parquet deltas": parquet([LONG] * ROWS, **DELTA),
    "parquet fixed": parquet(pa.array([LONG.encode()] * ROWS, pa.binary(len(LONG)))),
    "parquet nested": parquet([{"texts": [LONG]}] * ROWS),
    "workbook": workbook,
    "ods": open_document,
    "zipped npz": zipped_npz,
    "struct": lambda p: scipy.io.savemat(
        p, {"s": {"X": np.zeros((ROWS, 200))}}, False, do_compression=True
    ),
    "hdf5": hdf5,
    "zsav": lambda path: pyreadstat.write_sav(
        pd.DataFrame({"note": [LONG] * ROWS}), path, compress=True
    ),
    "sparse arff": sparse_arff,
}


@pytest.mark.parametrize("form", FILES)
def test_the_limit_holds_for_what_a_file_unpacks_to(refusal, monkeypatch, tmp_path, form):
    FILES[form](tmp_path / "packed")
    content = (tmp_path / "packed").read_bytes()
    monkeypatch.setitem(size_limits.LIMITS, "bytes", 200_000)
    assert len(content) < 60_000
    assert "more than 200,000 bytes" in refusal(content)


@pytest.mark.parametrize("form", ["parquet text", "parquet deltas", "parquet nested", "workbook"])
def test_a_file_within_the_limit_is_read(read, monkeypatch, tmp_path, form):
    FILES[form](tmp_path / "packed")
    monkeypatch.setitem(size_limits.LIMITS, "bytes", 900_000)
    assert read((tmp_path / "packed").read_bytes(), drop="note").dataset.X.shape == (ROWS, 1)


def test_the_values_in_a_parquet_list_count_as_cells(refusal, monkeypatch):
    parquet([[0] * 500] * ROWS)(file := io.BytesIO())
    monkeypatch.setitem(size_limits.LIMITS, "cells", 100_000)
    assert "more than 100,000 cells" in refusal(file.getvalue())
