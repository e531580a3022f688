"""What the tests of studies and of their commands share."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from click.testing import CliRunner

from hbfs import load_results
from hbfs.cli import main
from hbfs.resources import PACKAGE, bundled

SMALL = "--agents 6 --iterations 4 --runs 2 --jobs 1"
TINY = {"agents": 6, "iterations": 4, "runs": 2, "jobs": 1, "protocols": "paper"}

PLUGIN = """\
import os, sys, time
from hbfs import Optimizer

class Mine(Optimizer):
    def search(self, problem, rng):
        {first_line}
        for _ in problem.steps:
            yield rng.random(problem.shape) < 0.5
"""


def write_plugin(first_line="pass", name="mine.py"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(PLUGIN.format(first_line=first_line))
    return f"{name}:Mine"


def held_plugin():
    """Its runs each leave their process's id, then wait for as long as `hold` exists."""
    here = Path.cwd()
    return write_plugin(
        f"open(f'{here}/began-{{os.getpid()}}', 'w').close(); "
        f"[time.sleep(0.01) for _ in iter(lambda: os.path.exists('{here}/hold'), False)]"
    )


def copy_of_the_package():
    package = shutil.copytree(PACKAGE, "site/hbfs")
    for folder in ("configs", "datasets"):
        shutil.copytree(bundled(folder), f"{package}/{folder}", dirs_exist_ok=True)
    return {"PYTHONPATH": str(Path("site").absolute())}


def hbfs(arguments, status=0):
    """In this process. An exception that would reach the user as a traceback fails the test."""
    result = CliRunner().invoke(main, shlex.split(arguments), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def refusal(arguments):
    output = hbfs(arguments, status=1)
    assert output.startswith("Error: ")
    assert output.count("\n") == 1, output
    return output


@contextmanager
def started(arguments, module="hbfs", prefix=(), env=None, **options):
    """A real process, which does not outlast the test."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
    process = subprocess.Popen(
        [*prefix, sys.executable, "-m", module, *shlex.split(arguments)],
        env=os.environ | {"OMP_NUM_THREADS": "1"} | (env or {}),
        text=True,
        **options,
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


def heed_ctrl_c():
    """A shell that runs the tests in the background makes them ignore the signal."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def finished(arguments, status=0, **options):
    with started(arguments, **options) as process:
        output = process.communicate(timeout=600)[0]
    assert process.returncode == status, output
    return output


def wait_until(condition, seconds=300):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def journals(folder):
    return sorted(Path(folder).glob("runs/*.jsonl"))


def stored_lines(folder):
    """Every whole record on disk, current or not."""
    lines = [line for path in journals(folder) for line in path.read_text().split("\n")[1:-1]]
    return [json.loads(line) for line in lines]


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def outcomes(runs):
    """Runs, or a folder's, without what may differ between equal studies."""
    runs = load_results(runs) if isinstance(runs, str | Path) else runs
    ordered = runs.sort_values(["setting", "algorithm", "dataset", "protocol", "run", "fold"])
    return ordered.drop(columns="seconds").astype(object).fillna(-1).to_dict("records")
