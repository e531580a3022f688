"""Picks a file's reader by its content, because extensions are often absent or wrong."""

import re
from pathlib import Path

import chardet

from hbfs.data.formats.archives import ZIP, damage_reported, holds_arrays, read_bytes
from hbfs.data.options import ReadOptions
from hbfs.data.size_limits import check_size
from hbfs.data.table import Table
from hbfs.errors import HbfsError

_OLD_EXCEL, _HDF5 = b"\xd0\xcf\x11\xe0", b"\x89HDF"
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\0\1]")  # release, byte order, type
_SPSS, _NUMPY = (b"$FL2", b"$FL3"), b"\x93NUMPY"
_ARFF = re.compile(r"(?:\s*%[^\r\n]*[\r\n])*\s*@relation\b", re.IGNORECASE)
_LIBSVM = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?(?: (?:\d+|qid):[-+.\w]+)+(?: #.*)?")
_MARKUP = re.compile(r'\s*(?:<[!?]|<html|<table|\{\s*"|\[\s*[\[{])', re.IGNORECASE)
# A table has too little prose to tell code pages apart: offered all, Genève comes out as Genčve.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_NOT_TEXT = (
    "It is a binary file in no format that hbfs reads, or text in neither Unicode nor "
    "Western Windows. If it is text, name its code page, as in --encoding cp1251."
)


def read_file(path: Path, options: ReadOptions) -> Table:
    if not (content := read_bytes(path)):
        raise HbfsError("It is empty.")
    table = read_binary(content, options, path)
    if table is None:
        check_size(content.count(b"\n") or content.count(b"\r"), 1, exact=False)
        text, encoding = decode(content, options.encoding)
        del content  # as large as the text
        table = _read_text(text, options)
        if encoding not in ("ascii", "utf-8", "utf-8-sig"):
            guessed = encoding == "cp1252" and not options.encoding
            table.how.insert(1, f"encoding {encoding}" + " (--encoding names another)" * guessed)
    return table


def read_binary(content: bytes, options: ReadOptions, path: Path) -> Table | None:
    """None if it is text."""
    arrays = content.startswith(_NUMPY) or holds_arrays(content)
    if content.startswith((ZIP, _OLD_EXCEL)) and not arrays:
        from hbfs.data.formats.excel import read_excel

        with damage_reported("a workbook"):
            return read_excel(content, options)
    if options.sheet is not None:
        raise HbfsError("It is not a workbook, so --sheet does not apply.")
    if content.startswith(b"PAR1") and b"\0" in content[:4096]:
        from hbfs.data.formats.parquet import read_parquet

        with damage_reported("Parquet"):
            return read_parquet(content)
    if arrays:
        from hbfs.data.formats.npz import read_numpy

        with damage_reported("a NumPy file"):
            return read_numpy(content, options)
    if content.startswith(_SPSS) or _STATA.match(content):
        from hbfs.data.formats.stata_spss import read_stata_spss

        program = "SPSS" if content.startswith(_SPSS) else "Stata"
        with damage_reported(program):
            return read_stata_spss(content, program)
    if _HDF5 in (content[:4], content[512:516]):
        from hbfs.data.formats.hdf5 import read_hdf5

        with damage_reported("HDF5"):
            return read_hdf5(content, options)
    if path.suffix.casefold() == ".mat" or re.match(rb"MATLAB \d\.\d MAT-file", content):
        from hbfs.data.formats.matlab import read_matlab

        with damage_reported("a MATLAB file"):
            return read_matlab(content, options)
    if content[257:263] in (b"ustar\0", b"ustar "):
        raise HbfsError("It is a tar archive. Unpack the file to read.")
    if b"\0" * 8 in content[:256]:  # more than UTF-32 puts together
        raise HbfsError(_NOT_TEXT)
    return None


def decode(content: bytes, given: str | None) -> tuple[str, str]:
    """The text and its encoding."""
    encoding = (
        given
        or chardet.detect(
            content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS, compat_names=False
        )["encoding"]
    )
    encoding = encoding or "utf-8"  # none is named for text with many control characters
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, UnicodeError) as error:
        wrong = f"It cannot be read with --encoding {given}: {error}."
        raise HbfsError(wrong if given else _NOT_TEXT) from None


def _read_text(text: str, options: ReadOptions) -> Table:
    if _ARFF.match(text):
        from hbfs.data.formats.arff import read_arff

        with damage_reported("ARFF"):
            return read_arff(text)
    if _MARKUP.match(text):
        raise HbfsError("It looks like JSON, HTML or XML. Save the table as CSV.")
    if options.delimiter is None and _is_libsvm(text):
        from hbfs.data.formats.libsvm import read_libsvm

        with damage_reported("libsvm"):
            return read_libsvm(text)
    from hbfs.data.formats.delimited import read_delimited

    return read_delimited(text, options)


def _is_libsvm(text: str) -> bool:
    rows = [line.split(None, 3)[:3] for line in text[:65536].splitlines() if line[:1] != "#"]
    rows = [row for row in rows if len(row) > 1][:20]
    return 2 * sum(bool(_LIBSVM.fullmatch(" ".join(row))) for row in rows) > len(rows)
