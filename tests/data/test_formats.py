"""One small table, saved in each format by another library."""

import io
import zipfile
from datetime import datetime

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from sklearn.datasets import dump_svmlight_file

X = np.array([[1.5, 0, 3], [0, 2, 1], [1.234, 0, 0], [4, 1, 0], [0, 0, 2], [2, 5, 1]])
Y = np.array([-1, 1, 1, -1, 1, -1])
WORDS = ["no" if label < 0 else "yes" for label in Y]
SHEET = [
    ["a", "b", "c", "class"],
    *([*row, word] for row, word in zip(X.tolist(), WORDS, strict=True)),
]
ARFF = """% a comment
@RELATION things
@attribute\t'first one' integer
@attribute grade {1, 2, 3} % coded
@attribute seen date "yyyy-MM-dd"
@attribute play {no, yes}
@data
"""
DENSE = ["1.5,3,1970-01-03,yes", "0,1,1970-01-02,no", "?,2,1970-01-09,yes"] * 2
SPARSE = ["{0 1.5,1 3,2 1970-01-03,3 yes}", "{2 1970-01-02}", "{0 ?,1 2,2 1970-01-09,3 yes}"] * 2


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    return saved(book.save)


def open_document(file):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = (f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in SHEET)
    with zipfile.ZipFile(file, "w") as parts:
        parts.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        parts.writestr("content.xml", f'<table:table table:name="a">{"".join(rows)}</table:table>')
        parts.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")


def mat(**variables):
    return saved(lambda file: scipy.io.savemat(file, variables))


def mat73(write):
    """As MATLAB lays the format out: a text header, then HDF5 with the dimensions reversed."""
    file = io.BytesIO()
    with h5py.File(file, "w", userblock_size=512) as root:
        write(root)
    return b"MATLAB 7.3 MAT-file".ljust(512) + file.getvalue()[512:]


def hdf5(**variables):
    with h5py.File(file := io.BytesIO(), "w") as root:
        root.update(variables)
    return file.getvalue()


def npz(**variables):
    return saved(lambda file: np.savez_compressed(file, **variables))


def dense73(root):
    root["X"], root["Y"] = X.T, Y[None]


def sparse73(root):
    matrix, group = scipy.sparse.csc_array(X), root.create_group("fea")
    group.attrs["MATLAB_sparse"] = len(X)
    group["data"], group["ir"], group["jc"] = matrix.data, matrix.indices, matrix.indptr
    root["gnd"] = Y[None]


def words73(root):
    root["X"] = X.T
    cells = root.create_dataset("Y", (1, len(Y)), dtype=h5py.ref_dtype)
    for index, word in enumerate(WORDS):
        text = root.create_dataset(f"#refs#/{index}", data=[[ord(c)] for c in word], dtype="u2")
        text.attrs["MATLAB_class"] = np.bytes_("char")
        cells[0, index] = text.ref


FILES = {
    "mat": lambda: mat(X=X, Y=Y[:, None]),
    "mat with other names": lambda: mat(spectra=X, kind=Y, note="made today", count=6),
    "mat transposed": lambda: mat(X=X.T, Y=Y),
    "mat sparse": lambda: mat(X=scipy.sparse.csc_array(X), Y=Y),
    "mat struct": lambda: mat(set={"data": X, "labels": np.array(WORDS, dtype=object)}),
    "mat one matrix": lambda: mat(data=np.column_stack([X, Y])),
    "mat 7.3": lambda: mat73(dense73),
    "mat 7.3 sparse": lambda: mat73(sparse73),
    "mat 7.3 words": lambda: mat73(words73),
    "hdf5": lambda: hdf5(X=X, y=Y),
    "hdf5 words": lambda: hdf5(**{"set/features": X, "set/labels": WORDS}),
    "hdf5 one matrix": lambda: hdf5(data=np.column_stack([X, Y])),
    "hdf5 records": lambda: hdf5(rows=np.rec.fromarrays([*X.T, Y], names="a,b,c,class")),
    "npz": lambda: npz(X=X, y=np.array(WORDS)),
    "npz without names": lambda: npz(arr_0=X, arr_1=Y),
    "npz sparse one matrix": lambda: saved(
        lambda file: scipy.sparse.save_npz(file, scipy.sparse.csr_array(np.column_stack([X, Y])))
    ),
    "npy one matrix": lambda: saved(lambda file: np.save(file, np.column_stack([X, Y]))),
    "stata": lambda: saved(
        lambda file: pd.DataFrame(SHEET[1:], columns=[*"abc", "label"]).to_stata(
            file, write_index=False
        )
    ),
    "libsvm": lambda: saved(lambda f: dump_svmlight_file(X, Y, f, zero_based=False, comment="hi")),
    "libsvm from zero": lambda: saved(lambda file: dump_svmlight_file(X, Y, file)),
    "parquet": lambda: saved(pd.DataFrame(SHEET[1:], [9, 2, 7, 4, 1, 3], SHEET[0]).to_parquet),
    "ods": lambda: saved(open_document),
    "excel": lambda: workbook(about=[["Please cite us."]], data=SHEET),
    "excel with title and total": lambda: workbook(
        data=[[], [None, "Results"], *([None, *row] for row in SHEET), [None, "Total", 8, 7]]
    ),
}


@pytest.mark.parametrize("form", FILES)
def test_each_format_is_known_by_its_content(read, form):
    target = "last" if form.endswith("one matrix") else None
    dataset = read(FILES[form](), "no_extension", target=target).dataset
    np.testing.assert_array_equal(dataset.X, X)
    np.testing.assert_array_equal(dataset.targets, Y > 0)


@pytest.mark.parametrize("form", ["mat", "mat 7.3", "parquet", "excel", "hdf5", "npz"])
def test_a_file_cut_short_is_refused(refusal, form):
    assert "cannot be read as" in refusal(FILES[form]()[:-40])


@pytest.mark.parametrize("rows", [DENSE, SPARSE], ids=["dense", "sparse"])
def test_arff(read, rows):
    reading = read([ARFF, *rows])
    np.testing.assert_array_equal(reading.dataset.X[:3], [[1.5, 2, 2], [0, 0, 1], [np.nan, 1, 8]])
    assert reading.dataset.y[:3].tolist() == ["yes", "no", "yes"]
    assert reading.dataset.feature_names == ["first one", "grade", "seen"]
    assert reading.kinds == ["number", "category", "date"]


@pytest.mark.parametrize(
    "wrong", ["1,9,1970-01-01,no", "1,2", "x,1,1970-01-01,no", "1,5%s,1970-01-01,no"]
)
def test_a_bad_arff_row_is_named(refusal, wrong):
    assert "line 10" in refusal([ARFF.strip(), *DENSE[:2], wrong, *DENSE])


def test_a_bad_libsvm_line_is_named(refusal):
    assert "Line 4 ('1 2:x')" in refusal(["1 1:2", "0 2:1", "1 1:3", "1 2:x", "0 1:1"])


def test_a_huge_sparse_table_is_refused_before_it_is_made_dense(refusal):
    assert "more than 100,000 columns" in refusal(["1 1:2", "0 2000000000:1"] * 3)


def test_matlab_variables_are_never_guessed(read, refusal):
    content = mat(X=X, age=Y * 2, sick=Y)
    assert "It could be 'age', 'sick'" in refusal(content)
    assert read(content, target="sick").dataset.y.tolist() == Y.tolist()
    assert "train (6 × 3), test (6 × 3)" in refusal(mat(train=X, test=X))


def test_a_stray_vector_neither_turns_a_matrix_nor_becomes_its_target(read, refusal):
    data = np.column_stack([X, Y])
    assert read(mat(data=data, mu=data.mean(0)), target="last").dataset.X.tolist() == X.tolist()
    assert read(mat(data=data[:, [0, 3]], mu=[0.5, 1.5])).dataset.y.tolist() == Y.tolist()
    assert "Is the target 'mu', or a column of 'X' (6 × 3)" in refusal(mat(X=X + 0.1, mu=X.mean(0)))
    weighted = mat(data=data, w=np.arange(6) / 7)
    assert "Is the target 'w', or a column" in refusal(weighted)
    assert read(weighted, target="last").dataset.y.tolist() == Y.tolist()
    assert read(weighted, target="w").dataset.regression


def test_a_matrix_is_transposed_by_its_classes_or_by_the_flag(read):
    assert read(mat(spectra=X.T + 0.5, kind=Y)).dataset.X.tolist() == (X + 0.5).tolist()
    square = np.random.default_rng(0).random((6, 6))
    assert read(hdf5(X=square, y=Y)).dataset.X.tolist() == square.tolist()
    assert read(hdf5(X=square, y=Y), transpose=True).dataset.X.tolist() == square.T.tolist()


def test_python_objects_are_never_loaded(refusal):
    assert "labels with astype(str)" in refusal(npz(X=X, y=np.array(WORDS, dtype=object)))


def test_matlab_feature_names(read):
    content = mat(X=X, Y=Y, names=np.array(["one", "two", "three"], dtype=object))
    assert read(content).dataset.feature_names == ["one", "two", "three"]


def test_several_tables_need_a_sheet(read, refusal):
    content = workbook(old=SHEET, new=SHEET[:-1])
    assert "'old', 'new'. Choose one with --sheet" in refusal(content)
    assert len(read(content, sheet="NEW").frame) == 5
    assert len(read(content, sheet=2).frame) == 6  # after the empty first sheet


def test_numbers_typed_as_text_in_a_european_workbook(read):
    rows = [[f"{n % 3},25", f"{n % 4 + 1}.500", 1.234 + n % 2, WORDS[n]] for n in range(6)]
    assert read(workbook(data=[SHEET[0], *rows])).dataset.X[0].tolist() == [0.25, 1500, 1.234]


def test_a_merged_cell_holds_for_all_its_rows(read):
    assert read(workbook(data=SHEET, merge="D3:D4")).dataset.y.tolist() == WORDS


def test_a_workbook_keeps_types_and_names_its_own_row_numbers(read, refusal):
    rows = [
        ["when", *SHEET[0]],
        *([datetime(1970, 1, 3, 6 * (n % 2)), *row] for n, row in enumerate(SHEET[1:])),
    ]
    reading = read(workbook(data=rows))
    assert reading.dataset.X[:2, 0].tolist() == [2, 2.25]
    assert reading.frame["a"].tolist() == X[:, 0].tolist()
    rows[2][2] = "inf"
    assert "Column 'b', row 5" in refusal(workbook(data=[[], [], *rows]))


def test_a_column_of_lists_must_be_dropped(read, refusal):
    frame = pd.DataFrame({"tags": [[1]] * 6, "a": X[:, 0], "label": Y})
    assert "Column 'tags' holds list" in refusal(saved(frame.to_parquet))
    assert read(saved(frame.to_parquet), drop="tags").dataset.feature_names == ["a"]


def test_parquet_keeps_numbered_categories_and_text_stored_as_bytes(read):
    frame = pd.DataFrame({"ward": [30, 4, 7] * 2, "town": [b"Rome", b"Oslo"] * 3, "y": [0, 1] * 3})
    dataset = read(frame.astype({"ward": "category"}).to_parquet()).dataset
    assert (dataset.categorical, dataset.X[:3].tolist()) == ((0, 1), [[2, 1], [0, 0], [1, 1]])


def test_matlab_labels_in_a_matrix_are_classes_or_refused(read, refusal):
    def saved(labels):
        scipy.io.savemat(file := io.BytesIO(), {"X": features, "Y": labels})
        return file.getvalue()

    features = np.array([[0.5, 1], [1.5, 0], [0.7, 1], [2.5, 1], [0.1, 0], [3.5, 0]])
    one_hot = np.eye(3)[[2, 0, 1, 1, 0, 2]]
    for labels in (one_hot, one_hot.T):
        assert read(saved(labels)).dataset.y.tolist() == [3, 1, 2, 2, 1, 3]
    for labels in (np.ones((6, 3)), [1, 2, 1, 2, 1]):
        assert "'Y' is not one label for each row of 'X'" in refusal(saved(labels))


def test_a_cell_far_from_the_table_is_refused_before_the_sheet_is_built(refusal):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(file := io.BytesIO())
    assert "max 100000000" in refusal(file.getvalue())


def test_a_damaged_type_in_an_uncompressed_matlab_file_is_refused(refusal):
    saved = io.BytesIO()
    scipy.io.savemat(saved, {"X": np.eye(6), "y": np.arange(6) % 2})
    content = bytearray(saved.getvalue())
    content[content.index(np.eye(6).tobytes()) - 8] = 119
    assert "unknown type of data 119" in refusal(bytes(content), "damaged.mat")


def test_vectors_of_one_length_are_columns(read):
    saved, size = io.BytesIO(), np.array([7, 3, 9, 3, 5, 1])
    np.savez(saved, size=size, area=size**2, label=np.arange(6) % 2)
    dataset = read(saved.getvalue(), "vectors.npz").dataset
    assert (dataset.feature_names, dataset.X[:, 0].tolist()) == (["size", "area"], size.tolist())
