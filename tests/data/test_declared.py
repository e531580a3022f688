"""What ARFF, Orange, Stata and SPSS files declare about their columns."""

from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest

HEAD = ["@relation my things", "@attribute x numeric", "@attribute class {a,'b %, {1}'}", "@data"]
B = "'b %, {1}'"
ROWS = {
    "remark": ["1,a % it's fine, really", f"2,{B}% close"],
    "remark without a space": ["1,a%fine", f"2,{B} %"],
    "trailing comma": ["1,a,", f"2,{B}, , % so"],
    "blanks": ["1\ta", f"2  {B}"],
    "sparse": ["{0 1,} % a", f"{{0 2, 1 {B}}},"],
    "unit weights": ["1,a,{1}", f"2,{B}"],
}


@pytest.mark.parametrize("form", ROWS)
def test_arff_rows_as_weka_takes_them(read, form):
    dataset = read([*HEAD, *ROWS[form] * 3]).dataset
    assert (dataset.X[:2, 0].tolist(), dataset.y[:2].tolist()) == ([1, 2], ["a", B[1:-1]])
    assert dataset.weights is None


def test_an_unquoted_percentage_is_a_value(read):
    lines = ["@relation r", "@attribute x real", "@attribute cut {5%,10%}", "@data"]
    assert read([*lines, *["1,5%", "2,10%"] * 3]).dataset.y[:2].tolist() == ["5%", "10%"]


def test_arff_weights(read, refusal):
    rows = ["9,a,{2}", f"2,{B}, {{0.5}} % half", "{0 3}, {4}", f"4,{B}", "5,a {1e1}", "6,?,{7}"]
    assert read([*HEAD, *rows]).dataset.weights.tolist() == [2, 0.5, 4, 1, 10]
    assert "line 5. '-2' is not a weight" in refusal([*HEAD, "1,a,{-2}", *rows])


def dated(pattern, *cells):
    rows = [f"{cell},{n % 4},{'ab'[n % 2]}" for n, cell in enumerate([*cells, *cells[:1] * 4, "?"])]
    return [
        "@relation r",
        f"@attribute d DATE {pattern}",
        *HEAD[1:2],
        "@attribute c {a,b}",
        "@data",
        *rows,
    ]


@pytest.mark.parametrize(
    ("pattern", "cell", "hours"),
    [
        ('"yy-MM-dd"', "15-01-02", 0),
        ("dd/MM/yyyy", "02/01/2015", 0),
        ("'MM/dd/yy' % American", "01/02/15", 0),
        ("yyyyMMdd", "20150102", 0),
        ("yyyy-DDD", "2015-002", 0),
        ("\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"", "2015-01-02T08:00:00.000+0200", 6),
        (r"'yyyy-MM-dd\'T\'HH:mm'", "2015-01-02T06:00", 6),
        ('"EEE, d MMM yyyy h:mm a"', "'Fri, 2 Jan 2015 6:00 PM'", 18),
        ('"yyyy-mm-dd hh:mm"', "'2015-01-02 18:00'", 18),
        ("", "2015-01-02T06:00:00", 6),
    ],
)
def test_an_arff_date_follows_its_pattern(read, pattern, cell, hours):
    values = read(dated(pattern, cell), keep="d").dataset.X[:, 0]
    assert values[0] == (date(2015, 1, 2) - date(1970, 1, 1)).days + hours / 24
    assert np.isnan(values[-1])


def test_an_arff_date_that_defies_its_pattern_is_named(refusal):
    assert "line 7. '15-13-01' does not fit" in refusal(dated("yy-MM-dd", "15-01-13", "15-13-01"))


DATA = ["1\t4.5\t7\tAnn\t2", "2\t1.5\t3\tBob\t1", "1\t?\t7\tAnn\t1", "2\t2.5\t5\tCy\t3"] * 2
NAMES = "ill\tdose\tward\twho\tw"
ORANGE = {
    "letters": [NAMES, "d\tc\td\ts\tc", "c\t\t\tm\tw"],
    "words": [NAMES, "discrete\tcontinuous\tdiscrete\tstring\tcontinuous", "class\t\t\t\tweight"],
    "levels": [NAMES, "1 2\t\t3 5 7\td\t", "class\tunit=mg\t\tignore\tweight"],
    "prefixes": ["cD#ill\tC#dose\tD#ward\tmS#who\tw#w"],
}


@pytest.mark.parametrize("form", ORANGE)
@pytest.mark.parametrize("delimiter", "\t,")
def test_orange_declares_types_and_roles(read, form, delimiter):
    reading = read([text.replace("\t", delimiter) for text in (*ORANGE[form], *DATA)])
    dataset = reading.dataset
    assert (reading.target, dataset.feature_names) == ("ill", ["dose", "ward"])
    np.testing.assert_array_equal(dataset.X[:4], [[4.5, 2], [1.5, 0], [np.nan, 2], [2.5, 1]])
    assert dataset.weights.tolist() == [2, 1, 1, 3] * 2


@pytest.mark.parametrize("roles", ["", "\t\t\t\t", "class", "\nclass"])
def test_oranges_row_of_roles_may_be_empty_or_short(read, roles):
    reading = read(["Ward 7", NAMES, "d\tc\td\ts\tc", roles, *DATA], target="ill")
    assert (len(reading.frame), reading.kinds) == (8, ["number", "category", "number"])


def test_single_letters_that_are_data_stay_data(read):
    assert len(read(["cap,gill,class", "c,d,s", "w,m,c", *["d,c,s", "c,m,c"] * 3]).frame) == 8


FRAME = pd.DataFrame(
    {
        "dose": [1.5, np.nan, 2.5, 0.5, 4.0, 3.5],
        "ward": [1, 3, 2, 1, 3, 2],
        "pain": [1, 5, 3, 2, 99, 5],
        "seen": [date(1970, 1, day) for day in (3, 9, 2, 7, 4, 1)],
        "outcome": [0, 1, 1, 0, 1, 0],
    }
)
LABELS = {"ward": {1: "a", 2: "c", 3: "b"}, "pain": {1: "none", 5: "worst"}}
LABELS["outcome"] = {0: "well", 1: "ill"}
WRITERS = {
    "Stata 8": (pyreadstat.write_dta, {"version": 8}),
    "Stata 15": (pyreadstat.write_dta, {}),
    "SPSS": (pyreadstat.write_sav, {"missing_ranges": {"pain": [99]}}),
    "SPSS compressed": (pyreadstat.write_sav, {"compress": True, "missing_ranges": {"pain": [99]}}),
}


@pytest.mark.parametrize("form", WRITERS)
def test_stata_and_spss_keep_labels_dates_and_gaps(read, refusal, tmp_path, form):
    write, options = WRITERS[form]
    frame = FRAME.replace(99, np.nan) if "Stata" in form else FRAME
    write(frame, tmp_path / "saved", variable_value_labels=LABELS, **options)
    reading = read(content := (tmp_path / "saved").read_bytes())
    assert reading.kinds == ["number", "category", "number", "date"]
    assert reading.dataset.y[:2].tolist() == ["well", "ill"]
    expected = [FRAME["dose"], [0, 1, 2] * 2, [1, 5, 3, 2, np.nan, 5], [2, 8, 1, 6, 3, 0]]
    np.testing.assert_array_equal(reading.dataset.X.T, expected)
    assert f"cannot be read as {form.split()[0]}" in refusal(content[:300])
