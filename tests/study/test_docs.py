"""The manual's examples, as printed."""

import re
from pathlib import Path

from hbfs import load_results
from tests.study.support import hbfs

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "studies.md").read_text(encoding="utf-8")


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_config():
    Path("my.toml").write_text(example("toml"))
    hbfs("run --config my.toml --jobs 1")
    assert len(load_results("results/my")) == (4 * 2 * 2 + 1) * 5


def test_the_python_example_and_the_columns():
    names = {}
    exec(example("python"), names)
    assert len(names["everything"]) == len(names["runs"]) == 2 * 2 * 2 * 5
    table = (DOCS / "outputs.md").read_text(encoding="utf-8").split("\n## ")[1]
    first_cells = re.findall(r"^\|(.*?)\|", table, re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", "".join(first_cells))) == set(names["runs"].columns)
