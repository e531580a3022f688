import os
import subprocess
import sys

import pytest

from hbfs import __version__
from hbfs.cli import COMMANDS
from hbfs.messages import printable
from tests.study.support import finished, hbfs

HEAVY = {"numpy", "numba", "pandas", "scipy", "sklearn", "matplotlib"}


def imported_by(arguments, **options):
    lines = finished(arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}, **options).splitlines()
    return {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")}


@pytest.mark.parametrize("arguments", ["--help", "run --help", "verify --help"])
def test_help_imports_nothing_heavy(arguments):
    modules = imported_by(arguments)
    assert "click" in modules
    assert not modules & HEAVY


def test_a_small_study_imports_no_table_or_plotting_library(tmp_path):
    modules = imported_by("run --algo hbcssdbo --dataset zoo --runs 1", cwd=tmp_path)
    assert "numba" in modules
    assert not modules & {"pandas", "sklearn", "scipy.stats", "matplotlib", "joblib"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_listed_command_exists(name):
    assert f" {name} [OPTIONS]" in hbfs(f"{name} --help")


def test_version():
    assert hbfs("--version") == f"hbfs, version {__version__}\n"


def test_a_near_miss_gets_a_suggestion():
    assert "Did you mean 'verify'?" in hbfs("verfy", status=2)


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "hbfs", "run", "--help"]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert result.stderr == b""


def test_text_that_the_locale_cannot_show_is_escaped(tmp_path):
    arguments = "run --algo all:label=Σ --dataset zoo --runs 1"
    assert "\\u03a3" in finished(arguments, cwd=tmp_path, env={"PYTHONIOENCODING": "koi8-r"})


def test_control_characters_are_spelt_out():
    assert printable("a\x1b[2J\r\x9bé\n\tb") == "a\\x1b[2J\\r\\x9bé\n\tb"
