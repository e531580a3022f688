"""`hbfs apply`, and the writing of reduced tables that it shares with `hbfs select`."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from click.testing import CliRunner

from hbfs.cli import main


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hbfs(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def apply(content, *flags, features=("ward", "dose"), target="outcome", **facts):
    """The rows written, or the refusal."""
    Path("saved.json").write_text(json.dumps({"features": features, "target": target, **facts}))
    if content is not None:
        Path("new").write_text("\n".join(content) + "\n", encoding="utf-8")
    result = hbfs("apply", "saved.json", "new", "-o", "out.csv", *flags)
    if result.exit_code:
        assert not Path("out.csv").exists()
        return result.stderr
    with Path("out.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("header", [True, False])
def test_on_its_own_source_a_selection_gives_the_same_table(patients, header):
    patients.iloc[:, ::-1].to_csv("in.csv", index=False, header=header)
    saved = hbfs("select", "in.csv", "--target", "1", "-o", "first.csv", "--json").stdout
    Path("saved.json").write_text(saved, encoding="utf-16")  # as PowerShell redirects
    for source in ("in.csv", "first.csv"):
        assert "with the target" in hbfs("apply", "saved.json", source, "-o", "again.csv").stdout
        assert Path("again.csv").read_text() == Path("first.csv").read_text()


ROWS = [["north", "1.50"], ["south", ""], ["east", "7"]]


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_few_rows_without_a_target_in_another_order(count):
    lines = ["Dose,age,ward", *(f"{dose},30,{ward}" for ward, dose in ROWS[:count])]
    assert apply(lines) == [["ward", "Dose"], *ROWS[:count]]


def test_one_column_the_target_and_an_id():
    assert apply(["dose", "1.5"], features=["dose"]) == [["dose"], ["1.5"]]
    written = apply(["outcome,dose,id,ward", ",1.5,17,east"], "--keep", "id")
    assert written == [["id", "ward", "dose", "outcome"], ["17", "east", "1.5", ""]]


def test_missing_columns_are_named():
    message = apply(["age,wart,dose", "30,east,1.5"])
    assert "lacks 1 of the 2 selected columns: 'ward'" in message
    assert "it has 'age', 'wart', 'dose'" in message


def test_samples_in_columns_are_turned():
    lines = ["gene,S1,S2", "G1,1.5,2.5", "G2,3.5,4.5", "G3,5.5,6.5"]
    assert apply(lines, features=["G1", "G3"]) == [["G1", "G3"], ["1.5", "5.5"], ["2.5", "6.5"]]


NOTE = "Read a as text separated by commas, no header: 9 rows, 3 features. Left out 'column1' (ID)."


@pytest.mark.parametrize("facts", [{"source_columns": 5}, {"candidates": 3, "notes": [NOTE]}])
def test_columns_without_names_shift_where_the_target_is_gone(facts):
    facts = {"features": ["column3", "column5"], "target": "column2", **facts}
    assert "same 5 columns, or all but the target. It has 3" in apply(["3,4,5"], **facts)
    assert apply(["1,M,3,4,5"], **facts)[1] == ["M", "3", "5"]
    assert apply(["1,3,4,5"], **facts) == [["column3", "column5"], ["3", "5"]]
    assert apply(["id,a,b,c", "1,3,4,5"], **facts)[1:] == [["3", "5"]]


def test_one_row_of_a_matrix_and_of_libsvm():
    facts = {"features": ["f1", "f3"], "source_columns": 4}
    scipy.io.savemat("new", {"X": np.array([[1.5, 2.5, 3.5]])}, appendmat=False)
    assert apply(None, target="Y", **facts) == [["f1", "f3"], ["1.5", "3.5"]]
    assert apply(["1 1:1.5 2:4"], target="label", **facts)[1] == ["1.5", "0.0", "1.0"]


@pytest.mark.parametrize("saved", ["", "[1]", "{}", '{"features": "ab", "target": "y"}', "a,b"])
def test_another_file_is_no_selection(saved):
    Path("saved.json").write_text(saved)
    assert "not a selection" in hbfs("apply", "saved.json", "zoo", "-o", "out.csv").stderr


FORMULAS = ["=1+1", "=A1", "@SUM(A1)", "+SUM(A1)", "-2+3", "+A1", "-cmd|' /C calc'!A0", "\t=1+1"]
FORMULAS += ['=HYPERLINK("x",\n"y")', "-(A1)", "+'book'!A1"]
VALUES = ["+ve", "-ve", "-", "+", "+/-", "--", "-5", "-1,5", "+2.5e-3", "-12%", "-5 m/s", "="]
VALUES += ["-$5", "A+", "a=b", "me@home", "+44 20 7946-0958"]


@pytest.mark.parametrize("kind", ["str", "category"])
def test_a_formula_is_written_as_text_and_any_other_value_as_it_is(kind):
    pd.DataFrame({"=name": [*FORMULAS, *VALUES]}, dtype=kind).to_parquet("new")
    expected = [*(f"'{text}" for text in ("=name", *FORMULAS)), *VALUES]
    assert apply(None, features=["=name"]) == [[cell] for cell in expected]
    hbfs("apply", "saved.json", "new", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")["=name"].tolist() == [*FORMULAS, *VALUES]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("select in.csv --html other.csv", "no web page"),
        ("select in.csv --html other.data", "no web page"),
        ("select in.csv --html new.csv.gz", "no web page"),
        ("select in.csv --test other.csv -o other.csv", "never overwritten"),
        ("select in.csv --labels other.csv -o other.csv", "never overwritten"),
        ("apply other.csv in.csv -o other.csv", "never overwritten"),
        ("apply saved.json in.csv -o in.csv", "never overwritten"),
    ],
)
def test_no_output_takes_the_place_of_another_table(arguments, message):
    for name in ("in.csv", "other.csv", "other.data"):
        Path(name).write_text("a,b\n1,2\n")
    assert message in hbfs(*arguments.split()).stderr
    assert {path.read_text() for path in Path().iterdir()} == {"a,b\n1,2\n"}


# Past this size a write fails as on a full disk.
LIMITED = (
    "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)); import hbfs.cli; "
)


@pytest.mark.skipif(sys.platform == "win32", reason="no limit on a file's size")
@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.parquet"])
def test_a_full_disk_leaves_the_earlier_file(patients, name):
    patients.to_csv("new", index=False)
    apply(None)
    Path(name).write_text("earlier")
    before = set(Path().iterdir())
    command = [sys.executable, "-Bc", f"{LIMITED}hbfs.cli.main()", "apply", "saved.json", "new"]
    result = subprocess.run([*command, "-o", name], capture_output=True, text=True)
    assert (result.returncode, name in result.stderr) == (1, True)
    assert (Path(name).read_text(), set(Path().iterdir())) == ("earlier", before)
