"""A real Dask scheduler and its workers, on loopback."""

import json
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

from hbfs.study.results import open_study
from tests.study.support import (
    copy_of_the_package,
    hbfs,
    heed_ctrl_c,
    held_plugin,
    outcomes,
    refusal,
    started,
    stored_lines,
    wait_until,
    write_plugin,
)

distributed = pytest.importorskip("distributed")

GRID = "--agents 6 --iterations 4"
QUIET = {"module": "dask", "stdout": subprocess.DEVNULL}


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        details = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler --host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0 "
            f"--scheduler-file {details}",
            env={"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"},
        )
        wait_until(lambda: details.exists() and details.read_text().endswith("}"))
        self.address = json.loads(details.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def _start(self, arguments, **options):
        # In a folder of their own, so that they see none of the study's files.
        return self.stack.enter_context(started(arguments, cwd=self.folder, **QUIET, **options))

    def add_workers(self, count=1, **options):
        wanted = len(self.client.nthreads()) + count
        command = (
            f"worker {self.address} --host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard "
            "--dashboard-address 127.0.0.1:0"
        )
        workers = [self._start(command, **options) for _ in range(count)]
        wait_until(lambda: len(self.client.nthreads()) == wanted)
        return workers

    def stop(self, workers):
        left = len(self.client.nthreads()) - len(workers)
        for worker in workers:
            worker.kill()
        wait_until(lambda: len(self.client.nthreads()) == left)

    def workloads(self):
        names = self.client.run_on_scheduler(
            lambda dask_scheduler: [*dask_scheduler.worker_plugins]
        )
        return [name for name in names if name.startswith("hbfs")]


@contextmanager
def running_cluster(folder):
    with ExitStack() as stack:
        yield Cluster(folder, stack)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as running:
        running.add_workers(2)
        yield running


def test_records_equal_a_local_studys_with_no_shared_files(cluster):
    Path("t.csv").write_text("a,b,y\n" + "".join(f"{i % 7},{i % 3},{i % 2}\n" for i in range(30)))
    command = f"run --algo {write_plugin()},hbcssdbo --dataset t.csv,zoo --runs 3 {GRID}"
    hbfs(f"{command} --jobs 1 --out local")
    hbfs(f"{command} --scheduler {cluster.address} --out remote")
    assert outcomes("remote") == outcomes("local")
    assert "no difference" in hbfs(f"verify local --scheduler {cluster.address}")
    assert cluster.workloads() == []


@pytest.mark.parametrize(
    "options",
    [
        "--algo nsga2,portfolio,lasso --dataset wine --outer 2 --inner loo",
        "--algo bssa --dataset t.csv --time day --task regression --estimator ridge --judge knn "
        "--scoring mae --outer 2 --inner 0.3 --prefilter anova:3",
        "--algo bssa --dataset wine --estimator tree --protocol nested",
    ],
    ids=["entrants", "regression", "scikit-learn"],
)
def test_any_entrant_protocol_and_model_gives_the_local_records(cluster, options):
    table = np.random.default_rng(0).normal(size=(60, 6))
    table[:, 0], table[:, -1] = np.arange(60), table[:, 1:].sum(axis=1)
    np.savetxt("t.csv", table, "%.5g", ",", header="day,a,b,c,d,y", comments="")
    command = f"run {options} --runs 1 {GRID}"
    hbfs(f"{command} --jobs 1 --out local")
    hbfs(f"{command} --scheduler {cluster.address} --out remote")
    assert outcomes("remote") == outcomes("local") != []


def test_a_failing_plugin_fails_its_own_runs(cluster):
    command = f"run --algo {write_plugin('sys.exit(1)')},bssa --dataset zoo --runs 1 {GRID} --out s"
    assert "SystemExit: 1" in hbfs(f"{command} --scheduler {cluster.address}", status=1)
    assert list(open_study("s").runs.algorithm) == ["bssa", "bssa"]


def test_a_worker_killed_midway_loses_nothing(cluster):
    (doomed,) = cluster.add_workers()
    command = f"run --algo {held_plugin()} --dataset zoo --runs 12 {GRID} --protocol paper"
    Path("hold").touch()

    def kill_during_a_run():
        try:
            wait_until(Path(f"began-{doomed.pid}").exists)
            cluster.stop([doomed])
        finally:
            Path("hold").unlink()

    with ThreadPoolExecutor() as background:
        killing = background.submit(kill_during_a_run)
        hbfs(f"{command} --scheduler {cluster.address} --out remote")
        killing.result()
    hbfs(f"{command} --jobs 1 --out local")
    assert outcomes("remote") == outcomes("local")
    assert len(stored_lines("remote")) == 12


def test_what_a_killed_coordinator_left_is_cleared_by_the_next(cluster):
    command = f"run --algo {held_plugin()} --dataset zoo {GRID} --scheduler {cluster.address}"
    Path("hold").touch()
    with started(command):
        wait_until(lambda: any(Path().glob("began-*")))
    Path("hold").unlink()
    assert len(cluster.workloads()) == 1
    hbfs(command)
    assert cluster.workloads() == []


def test_a_worker_of_another_version_is_refused_whenever_it_joins(tmp_path_factory):
    environment = copy_of_the_package()
    with Path("site/hbfs/__init__.py").open("a") as file:
        file.write("__version__ = '0.0.1'\n")
    with running_cluster(tmp_path_factory.mktemp("strange")) as cluster:
        command = f"run --algo bssa --dataset zoo --scheduler {cluster.address}"
        with started(f"{command} --out late") as process:
            wait_until(cluster.workloads)
            cluster.add_workers(env=environment)
            late = process.communicate()[0]
        early = refusal(f"{command} --out early")
    assert "has hbfs 0.0.1" in early
    assert late.splitlines()[1:] == early.splitlines()
    assert stored_lines("late") == []
    assert not Path("early").exists()


def test_an_unreachable_scheduler_is_named():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        message = refusal(f"run --algo bssa --dataset zoo --scheduler {address} --out s")
    assert f"Cannot reach a Dask scheduler at {address}" in message
    assert not Path("s").exists()


def test_a_plugin_that_kills_its_workers_fails_after_a_second_try(tmp_path_factory):
    command = f"run --algo {write_plugin('os._exit(1)')} --dataset zoo --runs 1 --protocol paper"
    with running_cluster(tmp_path_factory.mktemp("doomed")) as cluster:
        workers = cluster.add_workers(2)
        output = hbfs(f"{command} --scheduler {cluster.address}", status=1)
        assert [worker.wait() for worker in workers] == [1, 1]
    assert "Dask workers died each time" in output


def test_losing_the_scheduler_gives_one_message(tmp_path_factory):
    with (
        running_cluster(tmp_path_factory.mktemp("doomed")) as cluster,
        started(f"run --algo bssa --dataset zoo --scheduler {cluster.address}") as process,
    ):
        wait_until(cluster.workloads)
        cluster.client.close()
        cluster.scheduler.kill()
        output = process.communicate()[0]
    assert process.returncode == 1
    waiting, error = output.splitlines()
    assert waiting == f"Waiting for workers to join {cluster.address}."
    assert error.startswith("Error: The connection to the Dask scheduler was lost.")


def test_ctrl_c_takes_the_work_back_and_the_same_command_resumes(cluster):
    command = f"run --algo {held_plugin()} --dataset zoo --runs 2 {GRID} --out s"
    remote = f"{command} --scheduler {cluster.address}"
    Path("hold").touch()
    try:
        with started(remote, preexec_fn=heed_ctrl_c) as process:
            wait_until(lambda: any(Path().glob("began-*")))
            process.send_signal(signal.SIGINT)
            output = process.communicate()[0]
    finally:
        Path("hold").unlink()
    assert process.returncode == 130
    assert output == "\nInterrupted. 0 of 4 runs are stored in s; the same command resumes.\n"
    assert cluster.workloads() == []
    assert "4 computed" in hbfs(remote)
