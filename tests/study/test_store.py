import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hbfs import HbfsError, load_results
from hbfs.study.results import open_study
from tests.study.support import SMALL, hbfs, journals, outcomes, refusal, snapshot, write_plugin

RUN = f"run --algo bssa --dataset zoo {SMALL} --out s"
FORMAT_1 = Path(__file__).with_name("format1")


@pytest.fixture
def journal():
    hbfs(RUN)
    return journals("s")[0]


def test_a_line_torn_at_any_byte_loses_that_run_alone(journal):
    whole = journal.read_bytes()
    last_line = whole.rindex(b"\n", 0, -1) + 1
    for length in range(last_line, len(whole) - 1, 7):
        journal.write_bytes(whole[:length])
        assert (len(load_results("s")), len(open_study("s").missing)) == (3, 1)


def test_a_torn_journal_is_never_appended_to(journal):
    expected = outcomes("s")
    journal.write_bytes(torn := journal.read_bytes()[:-20])
    assert "1 computed, 3 reused" in hbfs(RUN)
    assert journal.read_bytes() == torn
    assert outcomes("s") == expected


def test_copied_journals_and_windows_newlines_change_nothing(journal):
    expected = outcomes("s")
    shutil.copy(journal, journal.with_name("copy.jsonl"))
    journal.with_name("empty.jsonl").touch()
    journal.with_name("._finder.jsonl").write_bytes(b"\0\5\n")
    for path in (journal, Path("s/study.json")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert outcomes("s") == expected


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: "not json",
        lambda record: "[1, 2]",
        lambda record: json.dumps(record)[:-9],
        lambda record: json.dumps(record | {"fitness": "low"}),
        lambda record: json.dumps(record | {"fitness": float("nan")}),
        lambda record: json.dumps(record | {"selected": []}),
        lambda record: json.dumps(record | {"selected": [-1]}),
        lambda record: json.dumps(record | {"curve": [[1, 2]]}),
        lambda record: json.dumps(record | {"run": None}),
        lambda record: json.dumps({"cell": record["cell"], "run": 0}),
    ],
)
def test_damage_elsewhere_is_refused_and_left_untouched(journal, damage):
    lines = journal.read_text().split("\n")
    lines[2] = damage(json.loads(lines[2]))
    journal.write_text("\n".join(lines))
    before = snapshot("s")
    for command in (RUN, "verify s"):
        assert f"{journal} is damaged at line 3" in refusal(command)
    assert snapshot("s") == before


@pytest.mark.parametrize(
    "damage",
    [lambda text: "", lambda text: "[]", lambda text: text[:200], lambda t: t.replace("Zoo", "Z")],
)
def test_a_damaged_manifest_is_refused_and_deleting_it_loses_nothing(journal, damage):
    expected, manifest = outcomes("s"), Path("s/study.json")
    manifest.write_text(damage(manifest.read_text()))
    before = snapshot("s")
    assert "study.json is damaged" in refusal(RUN)
    assert snapshot("s") == before
    manifest.unlink()
    assert "0 computed" in hbfs(RUN)
    assert outcomes("s") == expected


def test_a_newer_format_is_refused_by_name(journal):
    for path in (journal, Path("s/study.json")):
        path.write_text(
            path.read_text().replace('"format":2', '"format":3').replace('t": 2,', 't": 3,')
        )
        assert f"{path} is in store format 3, from a newer hbfs" in refusal(RUN)


def test_a_folder_without_a_study_points_to_those_inside(journal):
    with pytest.raises(HbfsError, match=r"no study\.json\. Did you mean s\?"):
        load_results(".")
    with pytest.raises(HbfsError, match="does not exist"):
        load_results("absent")


def test_reading_runs_no_plugin():
    plugin = write_plugin()
    with Path("mine.py").open("a") as file:
        file.write("open('imported', 'w').close()\n")
    hbfs(f"{RUN} --algo {plugin}")
    Path("imported").unlink()
    code = "import hbfs; print(len(hbfs.load_results('s')))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "8\n"
    assert not Path("imported").exists()


def test_a_store_of_format_1_opens():
    """Every later version must pass this; the folder is never regenerated."""
    study = open_study(FORMAT_1)
    assert (study.name, study.versions["hbfs"]) == ("small", "0.1.0")
    assert study.runs[["algorithm", "dataset", "run", "k", "size"]].to_numpy().tolist() == [
        ["bssa:k=3", "Zoo", 0, 3, 7],
        ["bssa:k=3", "Zoo", 1, 3, 6],
        ["coin.py:Coin", "Zoo", 0, 5, 6],
        ["bssa:k=3", "WineEW", 0, 3, 4],
        ["bssa:k=3", "WineEW", 1, 3, 7],
    ]
    coin = study.runs.iloc[2]
    assert coin.features == ["feathers", "milk", "airborne", "breathes", "venomous", "tail"]
    assert (coin.fitness, coin.search_accuracy, coin.heldout_accuracy) == (0.1275, 0.875, 0.95)
    assert (coin.curve, coin.evaluations, coin.seconds) == ([(1, 1, 0.1275)], 6, 0.000121)
    assert [(run["dataset"], run["run"]) for run in study.missing] == [("Zoo", 1)]
    assert [run["error"].splitlines()[-1] for run in study.failures] == [
        "RuntimeError: unlucky"
    ] * 2


def test_a_store_of_format_1_takes_more_runs():
    shutil.copytree(FORMAT_1, "s")
    hbfs(RUN)
    runs = load_results("s").assign(majority=None)  # which the new runs have told it
    assert outcomes(runs[runs.algorithm != "bssa"]) == outcomes(FORMAT_1)
    assert len(runs) == 5 + 4
