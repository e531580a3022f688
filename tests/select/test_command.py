import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from hbfs.cli import main


@pytest.fixture(autouse=True)
def in_a_folder_with_a_table(patients, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients.to_csv("in.csv", index=False)


def select(*arguments):
    return CliRunner().invoke(main, ["select", *arguments], catch_exceptions=False)


def test_the_text_names_the_columns_the_measure_and_the_baselines():
    text = " ".join(select("in.csv").stdout.split())
    facts = json.loads(select("in.csv", "--json").stdout)
    assert facts["features"] == ["ward", "dose"]
    assert "Target 'outcome'" in text
    assert "Selected 2 of 4 columns: ward, dose" in text
    assert f"held-out balanced accuracy is {facts['heldout_score']:.1%}" in text
    assert f"All columns 4 {facts['all_features_score']:.1%}" in text
    assert "Always the majority class 0 50.0%" in text
    assert f"dose {facts['importances']['dose']:.3f} mixed 5 of 5" in text


def test_flags_reach_the_search():
    flags = "--keep 1 --drop weight --max-features 2 --algo bpso --seed 4 --estimator lda"
    result = select(
        "in.csv",
        *flags.split(),
        "--scoring",
        "AUC",
        "--max-evaluations",
        "5",
        "--json",
        "-o",
        "out.csv",
    )
    facts = json.loads(result.stdout)
    assert "age" in facts["features"]
    assert max(point["size"] for point in facts["front"]) == 2
    expected = {"algorithm": "bpso", "seed": 4, "estimator": "lda", "scoring": "roc_auc"}
    assert facts.items() >= {**expected, "candidates": 3}.items()


def test_a_regression_is_scored_against_the_mean():
    text = " ".join(select("in.csv", "--target", "dose", "--groups", "age").stdout.split())
    assert "Held-out R²" in text
    assert "Always the mean 0 0.000" in text
    assert "groups is on both sides of any split" in text


def test_the_reduced_table_keeps_every_row_as_written(patients):
    patients.loc[3, "outcome"] = None
    patients.to_csv("in.csv", index=False, sep=";", decimal=",", float_format="%.2f")
    assert select("in.csv", "--out", "out.csv").exit_code == 0
    rows = [line.split(";") for line in Path("in.csv").read_text().splitlines()]
    assert Path("out.csv").read_text().splitlines() == [f"{r[1]};{r[3]};{r[4]}" for r in rows]


def test_a_typed_source_keeps_its_whole_numbers_beside_gaps(patients):
    patients["age"] = patients.age.astype("Int64").where(patients.index > 0)
    patients.to_parquet("in.parquet")
    for name in ("out.tsv.gz", "out.parquet"):
        select("in.parquet", "--keep", "age,ward,dose", "--max-features", "3", "-o", name)
    assert pd.read_csv("out.tsv.gz", sep="\t", dtype=str).age[1] == str(patients.age[1])
    written = pd.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(written, patients.drop(columns="weight"), check_dtype=False)


def test_a_typed_source_is_written_as_text_without_changes(patients):
    patients["dose"] = patients.dose.astype("float32")
    patients["ward"] = patients.ward.str.replace("th", "\rth")
    patients["age"] = pd.to_datetime(patients.age, unit="D")
    patients.to_parquet("in.parquet")
    select("in.parquet", "--keep", "age,ward,dose", "--max-features", "3", "-o", "out.csv")
    written = pd.read_csv("out.csv", dtype=str)
    assert written.ward.tolist() == patients.ward.tolist()
    assert written.dose.str.len().max() == 4
    assert written.age.tolist() == patients.age.dt.strftime("%Y-%m-%d").tolist()


def test_parquet_gets_numbers_for_the_numbers_of_a_text_file(patients):
    patients["ward"] = patients.ward.map({"north": "01", "south": "02", "east": "10"})
    patients["serial"] = (2**60 + patients.age).astype(str)
    patients["outcome"] = (patients.outcome == "ill").astype("Int64").where(patients.index > 0)
    patients.to_csv("in.csv", index=False, sep=";", decimal=",", na_rep="gap")
    select("in.csv", "--missing", "gap", "--keep", "1,2,3,4,serial", "-o", "out.parquet")
    written = pd.read_parquet("out.parquet")
    assert written.age.dtype == "int64"
    pd.testing.assert_frame_equal(written, patients.astype({"outcome": float}), check_dtype=False)


def test_the_page_has_plots_and_shows_names_as_text(patients):
    patients.rename(columns={"dose": "<b>$_$</b>"}).to_csv("in.csv", index=False)
    select("in.csv", "--html", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert page.count("data:image/png") == 4
    assert "&lt;b&gt;$_$&lt;/b&gt;" in page
    assert "<b>$" not in page


def test_the_page_warns_of_a_leak_beside_the_score_that_it_inflates(patients):
    patients.assign(discharged=patients.outcome == "well").to_csv("in.csv", index=False)
    select("in.csv", "--html", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert page.index("Signal found") < page.index("Possible leak") < page.index("<table")


def test_a_score_that_depends_on_the_positive_class_names_it(patients):
    patients.assign(outcome=patients.outcome.where(patients.dose > 5, "well")).to_csv("in.csv")
    text = " ".join(select("in.csv", "--scoring", "recall", "--algo", "all").stdout.split())
    assert "The positive class is 'ill'." in text
    assert json.loads(select("in.csv", "--json").stdout)["positive_class"] is None


def test_more_subsets_are_offered_only_if_there_are_more():
    flags = "--estimator", "tree", "--algo", "all"
    assert "slower model" not in " ".join(select("in.csv", *flags).stdout.split())
    assert "slower model" in " ".join(select("wine", *flags).stdout.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o in.csv", "never overwritten"),
        ("-o sub/../in.csv", "never overwritten"),
        ("-o soft.csv", "never overwritten"),
        ("--html hard.csv", "never overwritten"),
        ("-o a.csv --html ./a.csv", "cannot both"),
        ("-o nowhere/a.csv", "no folder"),
        ("--html sub", "is a folder"),
        ("-o a.xlsx", ".csv"),
    ],
)
def test_outputs_are_checked_before_anything_is_read(arguments, message):
    Path("sub").mkdir()
    Path("soft.csv").symlink_to("in.csv")
    Path("hard.csv").hardlink_to("in.csv")
    before = Path("in.csv").read_bytes()
    result = select("in.csv", *arguments.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert Path("in.csv").read_bytes() == before
