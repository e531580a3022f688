import subprocess
from unittest.mock import patch

import numba
import pytest

from hbfs.scoring.compile_ahead import compiling_ahead


@pytest.mark.parametrize("regression", [False, True])
def test_one_process_starts_at_the_first_compilation_and_ends_with_the_block(regression):
    with patch("subprocess.Popen") as start, compiling_ahead("additive", regression):
        start.assert_not_called()
        for function in (lambda: 1, lambda: 2):
            numba.njit(function)()
        start.assert_called_once()
        start.return_value.kill.assert_not_called()
    start.return_value.kill.assert_called_once()
    with subprocess.Popen(*start.call_args.args, **start.call_args.kwargs) as process:
        assert process.wait() == 0


def test_the_process_ends_when_its_parents_pipe_closes(tmp_path, monkeypatch):
    with patch("subprocess.Popen") as start, compiling_ahead("additive", False):
        numba.njit(lambda: 1)()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with subprocess.Popen(*start.call_args.args, **start.call_args.kwargs) as process:
        process.stdin.close()
    assert process.returncode == 1
    assert not list(tmp_path.rglob("newton*.nbc"))


def test_a_process_that_cannot_start_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.executable", str(tmp_path / "gone"))
    with compiling_ahead("additive", False):
        assert numba.njit(lambda: 3)() == 3
