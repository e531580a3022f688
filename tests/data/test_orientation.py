"""Features in rows, and labels in a second file."""

import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io

from hbfs.data.load import read_source

X = np.random.default_rng(0).normal(8, 1, (8, 14)).round(2)
GENES = [f"G{n}" for n in range(14)]
SAMPLES = [f"S{n}" for n in range(1, 9)]
Y = ["ill", "well", "well", "ill", "well", "ill", "ill", "well"]
CODES = [int(label == "well") for label in Y]


def line(*cells, delimiter=","):
    return delimiter.join(map(str, cells))


HEADER = line("gene", *SAMPLES)
BODY = [line(gene, *values) for gene, values in zip(GENES, X.T, strict=True)]
BARE = [line(*row, delimiter=" ") for row in X]
UPRIGHT = [line("sample", *GENES), *(line(s, *row) for s, row in zip(SAMPLES, X, strict=True))]


def check(reading, names=GENES):
    np.testing.assert_array_equal(reading.dataset.X, X)
    assert reading.dataset.targets.tolist() == CODES
    assert names is None or reading.dataset.feature_names == names


def workbook(lines):
    book = openpyxl.Workbook()
    for text in lines:
        book.active.append([float(c) if c[:1].isdigit() else c for c in text.split(",")])
    book.save(file := io.BytesIO())
    return file.getvalue()


EVIDENT = {
    "words first": [HEADER, line("class", *Y), *BODY],
    "words last": [HEADER, *BODY, line("Diagnosis", *Y)],
    "codes first": [HEADER, line("label", *CODES), *BODY],
    "codes last": [HEADER, *BODY, line("y", *CODES)],
    "no names of samples": [line("class", *Y), *BODY],
    "no corner": [line(*SAMPLES), *BODY, line("class", *CODES)],
    "title": ["Expression of 14 genes", "", HEADER, line("class", *Y), *BODY],
    "decimal commas": [
        text.replace(",", ";").replace(".", ",") for text in (HEADER, line("class", *Y), *BODY)
    ],
    "workbook": workbook([HEADER, line("class", *Y), *BODY]),
    "workbook with words last": workbook([HEADER, *BODY, line("class", *Y)]),
}


@pytest.mark.parametrize("form", EVIDENT)
@pytest.mark.parametrize("transpose", [None, True])
def test_a_row_named_like_labels_turns_the_table(read, form, transpose):
    check(read(EVIDENT[form], transpose=transpose))


DOUBTFUL = {
    "first": [HEADER, line("tissue", *Y), *BODY],
    "last": [HEADER, *BODY, line("tissue", *Y)],
    "as the header": [line("gene", *Y), *BODY],
}


@pytest.mark.parametrize("form", DOUBTFUL)
def test_another_row_of_classes_is_asked_about(read, refusal, form):
    assert "Pass --transpose" in refusal(DOUBTFUL[form])
    assert "Pass --transpose" in refusal(DOUBTFUL[form], target="last")
    check(read(DOUBTFUL[form], transpose=True))


def test_where_no_column_can_be_the_target_the_question_names_the_flag(refusal):
    assert "--transpose" in refusal([HEADER, *BODY, line("sick", *CODES)])


def test_a_target_may_name_a_row_but_a_sample_only_with_no_transpose(read, refusal):
    check(read([HEADER, *BODY[:7], line("tissue", *Y), *BODY[7:]], target="Tissue"))
    assert "--no-transpose" in refusal(EVIDENT["codes last"], target="S8")
    assert len(read(EVIDENT["codes last"], target="S8", transpose=False).dataset.y) == 15


def test_units_and_rows_named_like_labels_leave_an_ordinary_table_upright(read):
    header = line("name", *"abcdefg", "mass")
    units = line("text", *["cm"] * 4, *["kg"] * 4)
    assert len(read([header, units, *BODY], target="mass").dataset.y) == 14
    for name in ("Y", "class"):
        lines = [header, *BODY[:-1], BODY[-1].replace("G13", name)]
        assert len(read(lines, target="mass").dataset.y) == 14


@pytest.fixture
def labels(tmp_path):
    def labels(content):
        content = "\n".join(map(str, content)).encode() if isinstance(content, list) else content
        (tmp_path / "labels").write_bytes(content)
        return tmp_path / "labels"

    return labels


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


IN_ORDER = {
    "words": Y,
    "codes": CODES,
    "spaces in labels": [f"{label} today" for label in Y],
    "header": ["class", *CODES],
    "any header": ["tissue", *Y],
    "one line": [line(*CODES, delimiter=" ")],
    "one line with a name": [line("class", *Y)],
    "as R writes": ['"","x"', *(f'"{n}","{label}"' for n, label in enumerate(Y, 1))],
    "as pandas writes": [",sick", *(line(n, code) for n, code in enumerate(CODES))],
    "with IDs": [line(*pair, delimiter=" ") for pair in zip(SAMPLES, Y, strict=True)],
    "cls": ["8 2 1", "# ill well", line(*CODES, delimiter=" ")],
    "gzip": gzip.compress("\r\n".join(Y).encode()),
    "npy": npy(np.array(Y)),
    "workbook": workbook(["class", *Y]),
}


@pytest.mark.parametrize("form", IN_ORDER)
def test_labels_in_the_order_of_the_rows(read, labels, form):
    check(read(BARE, labels=labels(IN_ORDER[form])), None)


SHUFFLED = [line(SAMPLES[n], Y[n]) for n in (5, 2, 7, 0, 1, 6, 4, 3)]
BY_ID = {
    "no header": SHUFFLED,
    "header": ["name,tissue", *SHUFFLED],
    "further samples": ["sample_id,class", "S77,ill", *SHUFFLED, "S78,well"],
    "two rows": [line("id", *SAMPLES[::-1]), line("class", *Y[::-1])],
}


@pytest.mark.parametrize("form", BY_ID)
@pytest.mark.parametrize("data", [UPRIGHT, [HEADER, *BODY]], ids=["upright", "in rows"])
def test_labels_are_matched_by_id_whichever_way_the_table_lies(read, labels, form, data):
    check(read(data, labels=labels(BY_ID[form])))


def test_ids_decide_which_way_a_square_table_lies(read, labels):
    dataset = read([HEADER, *BODY[:8]], labels=labels(SHUFFLED)).dataset
    np.testing.assert_array_equal(dataset.X, X[:, :8])


def test_a_sheet_of_samples_gives_the_target_and_groups_but_no_features(read, refusal, labels):
    path = labels(
        ["id,tissue,site,age", *(f"{r},{'aabbccdd'[n]},{n}.5" for n, r in enumerate(SHUFFLED))]
    )
    assert "several: 'tissue', 'site', 'age'" in refusal(UPRIGHT, labels=path)
    check(reading := read(UPRIGHT, labels=path, target="tissue", groups="site"))
    assert reading.dataset.groups.tolist() == [1, 2, 0, 3, 3, 0, 2, 1]


def test_a_gct_file_and_a_frame_have_their_names_apart(read, labels):
    body = [text.replace(",", f",gene number {n},", 1) for n, text in enumerate(BODY)]
    lines = ["#1.2", "14,8", line("Name", "Description", *SAMPLES), *body]
    check(read([text.replace(",", "\t") for text in lines], labels=labels(IN_ORDER["cls"])))
    frame = pd.DataFrame(X.T, GENES, SAMPLES)
    check(read_source(frame, labels=labels(SHUFFLED), transpose=True))


def test_a_bare_matrix_lies_the_way_that_fits_its_labels(read, labels):
    scipy.io.savemat(file := io.BytesIO(), {"X": X.T})
    for content in (file.getvalue(), [line(*column) for column in X.T]):
        check(read(content, labels=labels(Y)), [f"f{n}" for n in range(1, 15)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (Y[:-1], "8 rows, but labels has 7 labels"),
        ([*Y, "ill"], "8 rows, but labels has 9 labels"),
        (["class", *Y[:-1]], "8 rows, but labels has 7 labels"),
        ([text.replace("S", "T") for text in SHUFFLED], "no label for the IDs 'S1'"),
        (["id,class", *SHUFFLED, "S1,well"], "an ID twice"),
        ([], "The labels in .* empty"),
    ],
)
def test_labels_that_do_not_fit_are_refused(read, labels, content, message):
    with pytest.raises(ValueError, match=message):
        read(UPRIGHT, labels=labels(content))
