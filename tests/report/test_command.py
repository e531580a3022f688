import re
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from hbfs import load_results
from hbfs.cli import main
from hbfs.report.study import report_study

PLUGIN = """
from hbfs import Optimizer

class Mine(Optimizer):
    def search(self, problem, rng):
        while True:
            yield rng.random(problem.shape) < 0.5
"""
SMALL = "--dataset zoo,wine --runs 2 --agents 5 --iterations 2 --jobs 1"


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hbfs(line, status=0):
    result = CliRunner().invoke(main, line, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_a_stored_study_reports_without_its_plugin_or_any_run():
    Path("mine.py").write_text(PLUGIN)
    hbfs(f"run --algo mine.py:Mine,bssa {SMALL} --out s")
    Path("mine.py").write_text("raise SystemExit('imported')")
    stored = {path: path.read_bytes() for path in Path("s").rglob("*.json*")}
    assert "The control is BSSA" in hbfs("report s --format csv --control BSSA")
    assert {path: path.read_bytes() for path in stored} == stored
    runs = load_results("s").query("protocol == 'heldout' and algorithm == 'bssa'")
    expected = 100 * runs.groupby("dataset", sort=False)["heldout_accuracy"].agg(["mean", "std"])
    written = pd.read_csv("s/report/tables/heldout-accuracy-heldout.csv", index_col=0)
    assert written.loc[expected.index, ["BSSA", "BSSA sd"]].to_numpy() == pytest.approx(
        expected.to_numpy()
    )
    for path in report_study("s", formats="csv", out="python", control="bssa"):
        assert path.read_bytes() == Path("s/report/tables", path.name).read_bytes()


def test_every_format_is_written_by_default_and_figures_are_where_they_are_linked():
    hbfs(f"run --algo bssa,random {SMALL} --protocol heldout --out s")
    hbfs("report s --out out")
    for name in ("report.md", "report.tex"):
        linked = re.findall(r"figures/[\w.-]+", Path("out", name).read_text(encoding="utf-8"))
        assert len(linked) == 6
        assert all(Path("out", link).is_file() for link in linked)
    assert Path("out/report.html").read_text(encoding="utf-8").count("<img") == 6
    assert not Path("s/report").exists()


def test_bare_it_says_what_it_will_run_and_runs_it_once(monkeypatch):
    Path("liu2024.toml").write_text(
        'report = "liu2024"\nalgorithms = ["hbcssdbo", "bssa"]\ndatasets = ["Zoo", "WineEW"]\n'
        'protocols = ["paper"]\nruns = 2\nagents = 5\niterations = 2\n'
    )
    monkeypatch.setattr("hbfs.cli.report.DEFAULT_STUDY", "liu2024.toml")
    hbfs(f"run --algo all {SMALL}")
    output = hbfs("report --format csv --jobs 1")
    order = ["8 of its 8 runs are missing", "hbfs report results/adhoc", "8 computed", "Table 3."]
    assert sorted(order, key=output.index) == order
    tables = {path.stem for path in Path("results/liu2024/report/tables").iterdir()}
    assert {"table05", "table12", "wilcoxon-control-paper"} <= tables
    assert "size-paper" not in tables  # it would repeat Table 5
    assert "0 computed" in hbfs("report --format csv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--format pdf", "Unknown format"),
        ("--metric speedy", "Unknown metric"),
        ("--control bsa", "Unknown control"),
        ("nowhere", "no study in nowhere"),
    ],
)
def test_bad_input_is_refused_before_anything_is_run(arguments, message):
    assert message in hbfs(f"report {arguments}", status=1)
    assert not list(Path().iterdir())
