"""The tutorials' commands print what the pages show. After a change, see `make figures` too."""

import re

import pytest

from docs.follow import DOCS, follow


def plain(text):
    """Without times, which end the rows of a study's summary, and with single spaces."""
    text = re.sub(r"( of \d+) +\d+\.\d+$", r"\1", text, flags=re.MULTILINE)
    return "".join(" ".join(line.split()) + "\n" for line in text.strip().splitlines())


def shows(shown, printed):
    """A line of three dots stands for any lines."""
    parts = re.split(r"^\.\.\.\n", plain(shown), flags=re.MULTILINE)
    return bool(re.fullmatch(r"(?:.*\n)*?".join(map(re.escape, parts)), plain(printed)))


@pytest.mark.parametrize("page", ["tutorial-researcher.md", "tutorial-practitioner.md"])
def test_a_tutorial_prints_what_it_shows(page, tmp_path):
    outputs = list(follow(page, tmp_path))
    assert len(outputs) == (DOCS / page).read_text(encoding="utf-8").count("```text") > 0
    for shown, printed in outputs:
        assert shows(shown, printed), f"{page} shows:\n{shown}\nBut this was printed:\n{printed}"


def test_only_times_and_lines_under_the_dots_may_differ():
    printed = "Runs: 20\nZoo  98.02%  4.5 of 16  0.009\nEnd\n"
    assert shows("...\nZoo 98.02% 4.5 of 16 1.250\n...\n", printed)
    assert not shows("...\nZoo 98.03% 4.5 of 16 0.009\n...\n", printed)
    assert not shows("Runs: 2\n...\n", printed)
    assert not shows("Runs: 20\nEnd\n", printed)
