"""Nothing is lost, shown with real processes."""

import os
import random
import resource
import shutil
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from hbfs import load_results
from hbfs.study import local
from hbfs.study.results import open_study
from hbfs.study.runner import prepare_study
from hbfs.study.workload import Workload
from tests.study.support import (
    SMALL,
    copy_of_the_package,
    finished,
    has_ended,
    hbfs,
    heed_ctrl_c,
    held_plugin,
    outcomes,
    started,
    stored_lines,
    wait_until,
    write_plugin,
)

GRID = "--dataset zoo --protocol paper --agents 6 --iterations 4"


@contextmanager
def two_runs_in_flight(command, **options):
    Path("hold").touch()
    with started(command, **options) as process:
        wait_until(lambda: len(list(Path().glob("began-*"))) == 2)
        yield process


def test_workers_give_what_one_process_gives(monkeypatch):
    command = f"run --algo hbcssdbo,auto --dataset zoo,wine {SMALL}"
    hbfs(f"{command} --out alone")
    monkeypatch.setattr(local, "WORTH_WORKERS", 0)
    monkeypatch.setattr(Workload, "compute", lambda *_: pytest.fail("not in a worker"))
    hbfs(f"{command} --jobs 2 --out workers")
    assert outcomes("workers") == outcomes("alone")
    assert not [one for one in psutil.Process().children() if "hbfs.study.worker" in one.cmdline()]


def test_repeated_kills_at_random_moments_equal_an_uninterrupted_study():
    slow = write_plugin("time.sleep(0.01 * os.path.exists('slow'))")
    command = f"run --algo {slow},bssa {GRID} --runs 60"
    hbfs(f"{command} --jobs 1 --out whole")
    Path("slow").touch()
    chance = random.Random(0)
    for jobs, more_runs in [(1, 0), (1, 5), (2, 5), (1, 0), (1, 5)]:
        before = stored_lines("killed")
        with started(f"{command} --jobs {jobs} --out killed") as process:
            wait_until(lambda: len(stored_lines("killed")) >= len(before) + more_runs)  # noqa: B023
            time.sleep(chance.uniform(0, 0.05 if more_runs else 0.8))
            process.kill()
        assert all(record in stored_lines("killed") for record in before)
    assert len(load_results("killed")) >= 15
    hbfs(f"{command} --jobs 1 --out killed")
    assert outcomes("killed") == outcomes("whole")
    assert len(stored_lines("killed")) == 120


def test_two_commands_writing_one_study_at_once():
    shared = held_plugin()
    command = f"run {GRID} --runs 20 --jobs 1 --algo {shared}"
    Path("hold").touch()
    with started(f"{command},bssa --out s") as one, started(f"{command},bgsa --out s") as other:
        wait_until(lambda: len(list(Path().glob("began-*"))) == 2)
        Path("hold").unlink()
        assert (one.wait(), other.wait()) == (0, 0)
    hbfs(f"{command},bssa,bgsa --out whole")
    assert outcomes("s") == outcomes("whole")


def test_no_worker_outlives_a_killed_parent():
    with two_runs_in_flight(f"run --algo {held_plugin()} {GRID} --jobs 2") as process:
        workers = psutil.Process(process.pid).children(recursive=True)
    assert len(workers) == 2
    try:
        wait_until(lambda: all(map(has_ended, workers)), seconds=60)
    finally:
        Path("hold").unlink()


def test_ctrl_c_stops_the_workers_and_says_how_to_resume():
    command = f"run --algo {held_plugin()},bssa {GRID} --runs 2 --jobs 2 --out s"
    with two_runs_in_flight(command, process_group=0, preexec_fn=heed_ctrl_c) as process:
        workers = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        output = process.communicate()[0]
    assert process.returncode == 130
    stored = len(load_results("s"))
    assert output == (
        f"\nInterrupted. {stored} of 4 runs are stored in s; the same command resumes.\n"
    )
    assert all(map(has_ended, workers))


def test_a_plugin_that_ends_its_worker_or_prints_harms_no_other_run():
    plugins = [
        write_plugin("os._exit(3)", "exits.py"),
        write_plugin("os.kill(os.getpid(), 9)", "killed.py"),
        write_plugin("sys.exit(0)", "leaves.py"),
        write_plugin("print('chatter'); os.write(1, b'more'); sys.stdin.read()", "prints.py"),
    ]
    output = hbfs(f"run --algo {','.join(plugins)},bssa {GRID} --runs 1 --out s", status=1)
    assert "3 of 5 runs failed" in output
    study = open_study("s")
    assert list(study.runs.algorithm) == ["prints.py:Mine", "bssa"]
    assert [failure["error"].splitlines()[-1] for failure in study.failures] == [
        "The worker process exited with status 3 during this run.",
        "The worker process was killed by signal 9 during this run.",
        "SystemExit: 0",
    ]


def test_a_built_in_run_whose_worker_is_killed_is_repeated(monkeypatch):
    plugin = write_plugin("os.path.exists('once') and (os.remove('once'), os.kill(os.getpid(), 9))")
    command = f"run --algo {plugin} {GRID} --runs 3"
    hbfs(f"{command} --jobs 1 --out whole")
    monkeypatch.setattr(local, "WORTH_WORKERS", 0)
    monkeypatch.setattr(Workload, "is_foreign", lambda *_: False)
    monkeypatch.setattr(Workload, "compute", lambda *_: pytest.fail("not in a worker"))
    Path("once").touch()
    hbfs(f"{command} --jobs 2 --out s")
    assert not Path("once").exists()
    assert outcomes("s") == outcomes("whole")


def test_short_runs_share_a_batch_but_a_plugins_go_alone():
    study = prepare_study(algorithms=["bssa", write_plugin()], datasets="zoo", protocols="paper")
    workload = Workload({cell.key: cell for cell in study.cells}, study.plan.datasets)
    built_in, foreign = study.missing[:10], study.missing[10:12]
    batches = workload.batches([*built_in, *foreign], 3.5 * workload.cost(built_in[0]))
    assert list(batches) == [built_in[:4], built_in[4:8], foreign[:1], foreign[1:], built_in[8:]]


def test_a_full_disk_gives_one_message_and_a_store_that_opens_and_resumes():
    command = f"run --algo bssa {GRID} --runs 40 --jobs 1"
    hbfs(f"{command} --out whole")

    def with_room_for(size, extra=""):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        output = finished(f"{command} --out s {extra}", status=1, preexec_fn=limit)
        assert output.startswith("Error: Cannot write to s: File too large.")
        assert output.count("\n") == 1
        return len(load_results("s"))

    stored = with_room_for(4096)
    assert 0 < stored < 40
    assert with_room_for(100, "--algo bgsa") == stored  # too little even for the manifest
    assert f"{40 - stored} computed" in hbfs(f"{command} --out s")
    assert outcomes("s") == outcomes("whole")


def test_a_comment_makes_no_run_stale_and_a_revision_only_its_own():
    command = f"run --algo bssa,bgwo {GRID} --runs 2 --out s"
    hbfs(command)
    environment = copy_of_the_package()
    for name in ("driver.py", "optimizers/bssa.py"):
        with Path("site/hbfs/search", name).open("a") as file:
            file.write("# edited\n")
    assert "0 computed" in finished(command, env=environment)
    with Path("site/hbfs/search/optimizers/bssa.py").open("a") as file:
        file.write("BSSA.revision += 1\n")
    assert "2 computed, 2 reused" in finished(command, env=environment)
    assert (len(load_results("s")), len(stored_lines("s"))) == (4, 6)
    assert "no difference" in hbfs("verify s")


def test_a_read_only_install_works_and_a_read_only_folder_is_refused():
    # Root ignores permissions unless it gives that power up.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if prefix and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be bound by permissions")
    site = Path("site").absolute()
    environment = copy_of_the_package() | {"HOME": str(site), "XDG_CACHE_HOME": str(site)}
    environment["NUMBA_CACHE_DIR"] = str(site)
    paths = [site, *site.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    command = f"run --algo bssa {GRID} --runs 2"
    try:
        finished(f"{command} --out s", env=environment, prefix=prefix)
        refused = finished(f"{command} --out site/s", status=1, env=environment, prefix=prefix)
    finally:
        for path in paths:
            path.chmod(0o755)
    assert refused.startswith("Error: Cannot write to site/s: Permission denied.")
    assert {site, *site.rglob("*")} == set(paths)
    hbfs(f"{command} --out usual")
    assert outcomes("s") == outcomes("usual")


def test_a_finished_study_resumes_without_loading_numba():
    command = f"run --algo hbcssdbo {GRID} --runs 1 --out s"
    hbfs(command)
    imports = finished(command, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "0 computed" in imports
    assert "numpy" in imports
    assert "numba" not in imports
