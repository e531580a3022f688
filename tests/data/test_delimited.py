"""Files as people save them give the values of the clean file, or a message with the cause."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pyarrow as pa
import pytest

from hbfs.data import size_limits
from hbfs.data.formats import delimited
from hbfs.data.formats.detect import decode
from hbfs.data.layout import column_store

HEADER = "größe,weight,city,class"
ROWS = [
    "1.62,55,Zürich,yes",
    "1.8,80,Genève,no",
    "1.755,,Zürich,no",
    "1.58,61,Köln,yes",
    "1.9,95,Genève,yes",
    "1.66,58,Köln,no",
    "1.71,70,Zürich,no",
    "1.83,77,Köln,yes",
]
X = [
    [1.62, 1.8, 1.755, 1.58, 1.9, 1.66, 1.71, 1.83],
    [55, 80, np.nan, 61, 95, 58, 70, 77],
    [2, 0, 2, 1, 0, 1, 2, 1],
]
Y = ["yes", "no", "no", "yes", "yes", "no", "no", "yes"]
LINES = [HEADER, *ROWS]
TEXT = "\n".join(LINES) + "\n"
EUROPEAN = TEXT.replace(",", ";").replace(".", ",")


def zipped(**members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        for name, text in members.items():
            file.writestr(name, text)
    return archive.getvalue()


SAVED = {
    "clean": TEXT,
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "double spaced": TEXT.replace("\n", "\r\r\n"),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.replace(",", "\t").encode("utf-16"),
    "windows": EUROPEAN.encode("cp1252"),
    "decomposed accents": TEXT.replace("ö", "o\u0308", 2),
    "decimal commas": EUROPEAN,
    "bars": TEXT.replace(",", "|"),
    "aligned": TEXT.replace(",,", ",?,").replace(",", "   "),
    "stray spaces": TEXT.replace(",", " , "),
    "nul padding": TEXT.replace("yes", "yes\0", 1),
    "all quoted": ['"' + line.replace(",", '","') + '"' for line in LINES],
    "trailing separator": [line + "," for line in LINES],
    "trailing separator in the data only": [HEADER, *(row + "," for row in ROWS)],
    "empty first column": ["," + line for line in LINES],
    "empty rows": ["", HEADER, "", *ROWS[:3], "  ", ",,,", *ROWS[3:], ",,,", ""],
    "title": ["Survey of 2024", "", *LINES],
    "padded title": ["Survey of 2024,,,", "Rows,8,,", ",,,", *LINES],
    "title as wide as the table": ["Height, weight, home, answer", "", *LINES],
    "comments": ["# made by hand", "# on Monday, at noon", *LINES[:4], "# more", *LINES[4:]],
    "many settings": [*(f"setting {n},{n}" for n in range(12)), *LINES],
    "commented header": ["# " + HEADER, *ROWS],
    "separator line": "sep=;\n" + EUROPEAN,
    "group names": ["Body,,Other,", *LINES],
    "units": [HEADER, "m,kg,,", *ROWS],
    "one unit": [HEADER, ",$,,", *ROWS],
    "repeated header": [*LINES[:5], HEADER, *LINES[5:]],
    "total": [*LINES, "Total,496,,"],
    "unlabelled total": [*LINES, "13.855,496,,"],
    "subtotal": [*LINES[:3], "Subtotal,135,,", *LINES[3:]],
    "footnote": [*LINES, "", "Source: the town hall, 3rd floor"],
    "padded footnote": [*LINES, "Source: the town hall,,,"],
    "numbered footnotes": [*LINES, ",,,", "1) self-reported,,,", "2024-05-01,,,"],
    "footnote in two cells": [*LINES, "Source:,the town hall,,"],
    "rule under the header": [HEADER, "------+------+----", *ROWS],
    "remark in the margin": [HEADER + ",,", ROWS[0] + ",,check", *(r + ",," for r in ROWS[1:])],
    "hashed row labels": ["#," + HEADER, *(f"#{n},{row}" for n, row in enumerate(ROWS))],
    "index saved twice": [
        f"{n},{line}" for n, line in zip(["Unnamed: 0.1", *"31415926"], LINES, strict=True)
    ],
    "label initials": TEXT.replace("yes", "Y", 1).replace("no", "n", 1),
    "label case": TEXT.replace("yes", "YES", 1).replace("no", "No ", 1),
    "label full stop": TEXT.replace("yes", "yes.", 1),
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zstd": pa.compress(TEXT.encode(), "zstd", asbytes=True),
    "zip": zipped(**{"a.csv": TEXT, "__MACOSX/._a.csv": ""}),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_clean_values(read, form):
    reading = read(SAVED[form])
    np.testing.assert_array_equal(reading.dataset.X.T, X)
    assert reading.dataset.y.tolist() == Y
    assert reading.dataset.feature_names == ["größe", "weight", "city"]
    assert reading.dataset.categorical == (2,)
    assert len(reading.frame) == len(ROWS)


@pytest.mark.parametrize("above", [[], ["Survey of 2024", ""], ["# no names"]])
def test_without_a_header_the_first_row_is_data(read, above):
    dataset = read(above + ROWS, target="last").dataset
    np.testing.assert_array_equal(dataset.X.T, X)
    assert dataset.feature_names == ["column1", "column2", "column3"]


def test_a_first_row_with_many_gaps_is_not_a_title(read):
    assert read(["1.5,,,yes", *ROWS], target=4).dataset.X[0, 0] == 1.5


def test_rows_of_labels_alone_show_whether_there_is_a_header(read):
    rows = ["low,red,ok", "high,blue,bad", "low,blue,ok", "high,red,bad"] * 2
    assert len(read(rows, target=3).frame) == 8
    assert list(read(["cost,colour,verdict", *rows], target=3).frame) == [
        "cost",
        "colour",
        "verdict",
    ]


@pytest.mark.parametrize(
    "header", ["0,1,2,3,4", "400,402,404,406,variety", "2019,2020,2022,2023,class"]
)
def test_numbers_can_be_names(read, header):
    rows = [f"0.{n}1,0.{9 - n}2,0.{n}3,0.{n}4,{n % 2}" for n in range(10)]
    assert list(read([header, *rows], target="last").frame) == header.split(",")


def test_rising_numbers_like_those_below_are_data(read):
    rows = ["1,2,3,4", "4,1,1,2", "2,3,4,4", "3,4,2,2", "1,1,2,2", "2,2,4,4"]
    assert len(read(rows, target=4).frame) == 6


def test_a_doubtful_first_row_is_settled_by_a_flag(read, refusal):
    lines = ["7,8,kind", *(f"{n},{n * n % 7},{'ab'[n % 2]}" for n in (3, 9, 4, 7, 1, 8, 2, 6))]
    assert "Line 1 ('7', '8', 'kind')" in refusal(lines)
    assert "--header or --no-header" in refusal(lines)
    assert len(read(lines, header=True, target=3).frame) == 8
    assert len(read(lines, header=False, target=3).frame) == 9


@pytest.mark.parametrize("header", ["," + HEADER, HEADER], ids=["pandas", "R"])
@pytest.mark.parametrize("numbers", [range(8), [31, 4, 15, 92, 6, 5, 35, 8]])
def test_row_names_are_left_out(read, header, numbers):
    reading = read([header, *(f"{n},{row}" for n, row in zip(numbers, ROWS, strict=True))])
    np.testing.assert_array_equal(reading.dataset.X.T, X)
    assert reading.left_out == {"column1": "row numbers without a heading"}


def test_the_notes_say_how_it_was_read(read):
    assert read(f"Survey\n{EUROPEAN}Total;496;;\n").notes == [
        "Read table as text separated by semicolons, a header, lines 1, 11 skipped as titles, "
        "totals or notes: 8 rows, 3 features (1 categorical), 1 missing value.",
        "Target 'class' (column 4, by its name): classification, 2 classes.",
    ]


def test_another_code_page_is_named_by_a_flag(read):
    content = TEXT.replace("größe", "рост").encode("cp1251", "replace")
    assert read(content, encoding="cp1251").dataset.feature_names[0] == "рост"


def test_a_quoted_cell_may_span_lines(read):
    assert read(TEXT.replace("Köln", '"Köln,\n""Nord"""')).frame["city"][3] == 'Köln,\n"Nord"'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (",,\n,,\n", "empty"),
        ([HEADER], "too few rows: 0"),
        (LINES[:4], "too few rows: 3"),
        (["a", "1", "2"], "--delimiter"),
        (np.random.default_rng(0).bytes(4000), "binary"),
        (bytes(4000), "binary"),
        (np.arange(500).tobytes(), "binary"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        (gzip.compress(TEXT.encode())[:-20], "cannot be read as a compressed file"),
        (zipped(a=TEXT, b=TEXT), "holds 'a', 'b'"),
        ([*LINES[:3], "1.7,60,no", *LINES[3:]], "Line 4 has 3 cells where the other rows have 4"),
        ([*LINES[:3], "1,7,60,Köln,no", *LINES[3:]], "Line 4 has 5 cells"),
        ([*LINES[:3], "oops", *LINES[3:]], "Line 4 has 1 cell "),
        ([*LINES, "1.7,6"], "Line 10 has 2 cells"),
        ([HEADER + ",extra", *ROWS], "Line 1 has 5 cells"),
        (TEXT.replace("58,Köln,no", '58,Köln,"no'), "Line 7 cannot be read"),
        (TEXT.replace("95", "-inf"), "Column 'weight', line 6: '-inf' is infinite"),
        (TEXT.replace("95", "1e999"), "Column 'weight', line 6: '1e999' is infinite"),
        (TEXT.replace("no", "yes"), "'class' has only one class, 'yes'"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(refusal, content, message):
    assert message in refusal(content)


@pytest.mark.parametrize(("unit", "limit"), [("rows", 8), ("columns", 4), ("cells", 32)])
def test_a_limit_admits_its_own_size_and_no_more(read, refusal, monkeypatch, unit, limit):
    monkeypatch.setitem(size_limits.LIMITS, unit, limit)
    assert len(read(TEXT).frame) == 8
    monkeypatch.setitem(size_limits.LIMITS, unit, limit - 1)
    assert f"more than {limit - 1} {unit}" in refusal(TEXT)


def test_too_much_is_refused_before_it_is_parsed(refusal, monkeypatch):
    assert "more than 2,000,000 rows" in refusal(b"\xff\n" * 2_100_000)
    monkeypatch.setitem(size_limits.LIMITS, "bytes", 1000)
    assert "more than 1,000 bytes" in refusal(gzip.compress(bytes(2000)))


def test_batches_and_blocks_do_not_change_the_values(read, monkeypatch):
    monkeypatch.setattr(column_store, "_BATCH_CELLS", 5)
    monkeypatch.setattr(column_store, "_BLOCK_ROWS", 3)
    np.testing.assert_array_equal(read(TEXT).dataset.X.T, X)


def test_a_first_row_is_data_though_it_says_id_or_often_repeats(read):
    assert len(read([f"id_{n},{row}" for n, row in enumerate(ROWS)], target="last").frame) == 8
    assert len(read(["sun,out", "rain,in", "snow,ski"] * 4, target="last").frame) == 12


def test_the_header_that_pandas_gives_an_array(read, refusal):
    rows = [",".join(map(str, row)) for row in np.random.default_rng(0).integers(0, 6, (30, 5))]
    assert len(read(["0,1,2,3,4", *rows], target="last").frame) == 30
    assert "--header" in refusal(["0,1,2", *(row[:5] for row in rows)], target="last")


@pytest.mark.parametrize("blanks", ["   ", " "])
def test_a_tab_among_the_blanks_that_align_numbers_is_one_of_them(read, blanks):
    lines = [f'{n}.5{blanks}{n % 3}{blanks}{9 - n}.25\t"model {n % 2}"' for n in range(8)]
    assert read(lines, target="last").dataset.X[1].tolist() == [1.5, 1, 8.25]


def test_spaces_in_a_cell_between_tabs_stay_in_it(read):
    lines = [f"{n} 234 567.5\t{n % 3}\t{'ab'[n % 2]}" for n in (3, 1, 4, 7, 5, 9)]
    assert read(lines, target="last").dataset.X[0].tolist() == [3234567.5, 0]


MARKS = ["−1", "✓", "≥5", "µ", "рост", "日本", "😀", "a\0\0", "\x1b[0m"]


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("where", [slice(None), slice(-1, None)], ids=["everywhere", "last"])
def test_valid_utf8_is_utf8(mark, where):
    lines = [f"{n % 7}.5,a\n" for n in range(40_000)]
    lines[where] = [line.replace("a", mark) for line in lines[where]]
    text = "".join(lines)
    assert decode(text.encode(), None)[0] == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_other_encodings_are_known_by_one_late_letter(encoding):
    text = "1.5,Bern\n" * 40_000 + "2.5,Genève\n"
    assert decode(text.encode(encoding), None) == (text, encoding)


def test_only_an_unusual_encoding_is_mentioned(read):
    assert "encoding" not in read(TEXT.replace("ö", "o").replace("ß", "s")).notes[0]
    assert "encoding cp1252" in read(TEXT.encode("cp1252")).notes[0]


def test_repeated_names_are_told_apart(read):
    content = TEXT.replace("weight", "city")
    assert read(content).dataset.feature_names == ["größe", "city", "city (2)"]
    np.testing.assert_array_equal(read(content, drop=3).dataset.X.T, X[:2])
    taken = content.replace("größe", "city (2)")
    assert read(taken).dataset.feature_names == ["city (2)", "city", "city (3)"]


def test_the_namesake_of_a_target_or_an_id_is_no_feature(read, refusal):
    rows = zip("39174825", ROWS, Y, strict=True)
    lines = [f"case_id,{HEADER},class,case_id", *(f"{n},{row},{y},{n}" for n, row, y in rows)]
    assert "several: 'class', 'class (2)'" in refusal(lines)
    assert read(lines, target="class").dataset.feature_names == ["größe", "weight", "city"]


LONG = [f"{n % 7}.5,{n % 11},{'ab'[n % 2]} {n % 3},{'yes' if n % 5 else 'no'}" for n in range(4000)]
ODD_ROWS = ["", ",,,", " , , , ", "# a remark", HEADER, '1,2,"a,\nb",no', '1,2, "a 1",no']


@pytest.mark.parametrize("odd", [*ODD_ROWS, '1 , 2,"a ""1""",no\r', "1,2,b,no\r1,2,b,no"])
def test_a_long_file_is_read_at_once_as_it_is_row_by_row(read, monkeypatch, odd):
    lines = ["Survey", HEADER, *LONG[:2000], odd, *LONG[2000:], "Source: a survey"]
    quick = read(lines)
    monkeypatch.setattr(delimited._Rows, "read_chunk", lambda self, width: None)
    slow = read(lines)
    assert quick.frame.equals(slow.frame)
    assert (list(quick.table.places), quick.notes) == (list(slow.table.places), slow.notes)
    assert quick.dataset.X[-1].tolist() == [2.5, 6, quick.dataset.X[3, 2]]


@pytest.mark.parametrize(
    ("odd", "message"),
    [("1,2,no", "Line 2002 has 3"), ("1,x,a,no", "line 2002: 'x'"), ('1,2,a,"no', "Line 2002 can")],
)
def test_a_fault_deep_in_a_long_file_names_its_line(refusal, odd, message):
    assert message in refusal([HEADER, *LONG[:2000], odd, *LONG[2000:]])


@pytest.mark.parametrize(("delimiter", "cell"), [(",", "{}.5"), (";", "{},5"), (",", '"{},5"')])
def test_the_start_of_a_wide_row_shows_the_separator(read, delimiter, cell):
    values = np.random.default_rng(0).integers(0, 200, (8, 1500))
    rows = [[f"gene {n}" for n in range(1500)], *([*map(cell.format, row)] for row in values)]
    labels = ["class", *Y]
    lines = [delimiter.join([*row, label]) for row, label in zip(rows, labels, strict=True)]
    np.testing.assert_array_equal(read(lines).dataset.X, values + 0.5)


@pytest.mark.parametrize("name", ["TABLE.CSV.GZ", "table.csv.gz", "table.XLS", "table.zip"])
@pytest.mark.parametrize("form", ["clean", "xz"])
def test_the_name_does_not_decide_the_format(read, name, form):
    np.testing.assert_array_equal(read(SAVED[form], name).dataset.X.T, X)


def test_an_unnamed_first_column_of_classes_is_not_row_names(read, table):
    lines = table(**{"": [1, 2, 3], "class": []}, size=[1.5, 2.5, 0.5, 4.5, 3.5, 7.5, 6.5])
    assert read(lines).dataset.y[:4].tolist() == [1, 2, 3, 1]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize(("joint", "lines"), [("\n", 7), ("\n", 30), (" ", 300)])
def test_long_remarks_do_not_hide_the_separator(read, delimiter, joint, lines):
    remark = joint.join(["it was good, but slow and so on"] * lines)
    rows = [f'"{remark} {n}"' + f",{row}".replace(",", delimiter) for n, row in enumerate(ROWS * 5)]
    dataset = read([f"remark,{HEADER}".replace(",", delimiter), *rows]).dataset
    np.testing.assert_array_equal(dataset.X[:8].T, X)


@pytest.mark.parametrize("blank", ["\x1a", "\u200b", "\0"])
def test_a_late_row_of_invisible_characters_is_empty(read, blank):
    assert len(read([HEADER, *LONG, f",,,{blank}"]).table) == len(LONG)


@pytest.mark.parametrize("odd", ["1 2 a no", " 1 2 a no", "1  2 a no", "1 2 a no ", '1 2 "a" no'])
def test_a_long_file_with_spaces_is_read_at_once_as_it_is_row_by_row(read, odd):
    rows = [f"{n % 7}.5 {n % 11} {'ab'[n % 2]} {'yes' if n % 5 else 'no'}" for n in range(4000)]
    frame = read(["x z kind class", *rows[:2000], odd, *rows[2000:]]).frame
    expected = [*rows[:2000], "1 2 a no", *rows[2000:]]
    assert frame.to_numpy().tolist() == [row.split() for row in expected]


def test_a_space_at_the_start_of_a_short_row_is_no_cell(refusal):
    rows = [f"{n % 7}.5 {n % 11} {n % 2}" for n in range(6000)]
    assert "Line 2002 has 2" in refusal(["x z class", *rows[:2000], " 1 0", *rows[2000:]])
