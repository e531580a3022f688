import subprocess
import sys
from os import environ
from pathlib import Path

from hbfs import load_results
from tests.study.support import SMALL, copy_of_the_package, finished, hbfs

PYTHON = """
from sklearn.base import clone
from hbfs import SwarmSelector, run_study
print(clone(SwarmSelector(patience=4)).patience)
print(run_study(algorithms="all", datasets="zoo", patience=7).patience[0])
"""


def test_a_declaration_alone_gives_a_flag_a_key_a_keyword_and_a_column():
    run = f"run --algo all --dataset zoo --protocol paper {SMALL} --out s"
    hbfs(run)
    environment = copy_of_the_package()
    path, marker = Path("site/hbfs/spec/settings.py"), "    k: int = "
    declaration = '    patience: int = setting(3, whole(1), "N", "Idle rounds.")\n'
    path.write_text(path.read_text().replace(marker, declaration + marker))
    assert "0 computed, 2 reused" in finished(run, env=environment)
    assert len(load_results("s")) == 2
    Path("c.toml").write_text("patience = 6")
    assert "patience 6" in finished(f"{run} --config c.toml", env=environment)
    assert "at least 1" in finished(f"{run} --patience 0", status=1, env=environment)
    assert "Idle rounds." in finished("select --help", env=environment)
    command = [sys.executable, "-c", PYTHON]
    assert subprocess.check_output(command, env=environ | environment).split() == [b"4", b"7"]
