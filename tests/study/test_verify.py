import json
from contextlib import chdir, nullcontext
from importlib.metadata import EntryPoint
from pathlib import Path
from types import SimpleNamespace

import pytest

from hbfs import HbfsError, Optimizer, run_study
from hbfs.search.algorithm import Algorithm
from hbfs.search.plugins import packages
from hbfs.spec.settings import Settings
from hbfs.study.execute import Executor
from hbfs.study.trust import refuse_unknown_code
from hbfs.study.verify import verify_study
from tests.study.support import SMALL, TINY, hbfs, journals, refusal, snapshot, write_plugin

RUN = f"run --algo bssa,bgsa --dataset zoo {SMALL} --out s"
TABLE = "y,a,b\n" + "".join(f"{i % 2},{i % 7},{i % 3}\n" for i in range(30))
LEAVES_A_MARK = "open('ran', 'w').close()"


def edit_records(change):
    (journal,) = journals("s")
    header, *records = map(json.loads, journal.read_text().splitlines())
    journal.write_text("".join(json.dumps(line) + "\n" for line in [header, *change(records)]))


def test_an_intact_study_verifies_whatever_its_times_and_is_left_as_it_was():
    hbfs(RUN)
    edit_records(lambda records: [record | {"seconds": 99.0} for record in records])
    before = snapshot("s")
    assert hbfs("verify s") == "Recomputed all 8 runs in s: no difference.\n"
    assert snapshot("s") == before


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("selected", [0]),
        ("fitness", 0.5),
        ("search", {"score": 0.123}),
        ("heldout", {"auc": 0.123}),
        ("split", "0123"),
        ("front", [[0.5, 0.5, "1"]]),
        ("evaluations", 31),
        ("distinct", 1),
        ("curve", [[1, 1, 0.5]]),
    ],
)
def test_any_changed_result_fails(field, value):
    hbfs(RUN)
    edit_records(lambda records: [*records[:-1], records[-1] | {field: value}])
    problem, error = hbfs("verify s", status=1).splitlines()
    assert field in problem
    assert error.endswith("different or absent: 1.")


def test_a_missing_run_fails_even_a_sample():
    hbfs(RUN)
    edit_records(lambda records: records[1:])
    assert "is missing" in hbfs("verify s --sample 1", status=1)


def test_a_sample_is_always_the_same_and_covers_each_algorithm_and_protocol():
    hbfs(f"{RUN} --runs 10")

    def sampled():
        problems = verify_study("s", Executor(jobs=1), sample=4).problems
        return [problem.partition(" (")[0] for problem in problems]

    edit_records(lambda records: [record | {"distinct": 0} for record in records])
    first = sampled()
    assert [run.partition(", run")[0] for run in first] == [
        f"{name} on Zoo, {protocol}"
        for name in ("bgsa", "bssa")
        for protocol in ("heldout", "paper")
    ]
    edit_records(reversed)
    assert sampled() == first
    assert "Recomputed 4 of the 40 runs" in hbfs("verify s --sample 4", status=1)


@pytest.mark.parametrize("change", [Path.unlink, lambda path: path.write_text("# edited")])
def test_stored_code_runs_unasked_only_while_it_equals_the_users_file(change):
    hbfs(f"{RUN} --algo {write_plugin(LEAVES_A_MARK)}")
    assert "no difference" in hbfs("verify s --jobs 1")
    change(Path("mine.py"))
    Path("ran").unlink()
    assert "--run-stored-code" in refusal("verify s --jobs 1")
    assert not Path("ran").exists()
    assert "no difference" in hbfs("verify s --jobs 1 --run-stored-code")


def test_a_file_that_came_inside_the_study_vouches_for_nothing():
    hbfs(f"{RUN} --algo {write_plugin(name='s/mine.py')}")
    assert "s/mine.py:Mine" in refusal("verify s")


def test_a_class_from_python_is_not_unpickled_unasked():
    class Mine(Optimizer):
        def search(self, problem, rng):
            yield rng.random(problem.shape) < 0.5

    run_study(algorithms=Mine, datasets="zoo", out="s", **TINY)
    assert "--run-stored-code" in refusal("verify s")
    assert "no difference" in hbfs("verify s --jobs 1 --run-stored-code")


@pytest.mark.parametrize(("target", "known"), [("mine:Mine", True), ("this:s", False)])
def test_only_an_installed_entry_point_is_imported(monkeypatch, target, known):
    point = EntryPoint("mine", "mine:Mine", packages.GROUP)
    monkeypatch.setattr(packages, "installed", lambda: {"mine": point})
    stored = Algorithm("mine", "mine", "", source={"kind": "package", "target": target})
    with nullcontext() if known else pytest.raises(HbfsError, match="matches no file or package"):
        refuse_unknown_code(
            [SimpleNamespace(algorithm=stored, settings=Settings(), judges=[])], Path("s")
        )


def test_a_project_verifies_after_it_moves_and_its_manifest_names_no_absolute_path():
    Path("project").mkdir()
    with chdir("project"):
        Path("t.csv").write_text(TABLE)
        hbfs(f"run --algo {write_plugin()} --dataset t.csv --target y {SMALL} --out results/s")
    assert Path.cwd().name not in Path("project/results/s/study.json").read_text()
    Path("project").rename("clone")
    assert "no difference" in hbfs("verify clone/results/s --jobs 1")


def test_a_file_is_read_again_as_it_was_read_and_must_not_have_changed(monkeypatch):
    table = Path("t.csv").absolute()
    table.write_text(TABLE)
    hbfs(f"run --algo bssa --dataset t.csv --target y {SMALL} --out s")
    monkeypatch.chdir("s")
    assert "no difference" in hbfs("verify .")
    table.write_text(table.read_text() + "1,2,0\n")
    assert "no longer holds the data" in refusal("verify .")
