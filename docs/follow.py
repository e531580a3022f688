"""Follows a tutorial as a reader would, for its test and for its figures.

A `sh` or `python` block is run, unless the sentence before it says "Save this as `NAME`:". A `text`
block is what the block before it prints.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

DOCS = Path(__file__).parent
_BLOCK = re.compile(
    r"(?:Save\s+this\s+as\s+`(?P<file>[^`]+)`:\s+)?"
    r"```(?P<language>\w+)\n(?P<code>.*?)```\n(?:\n```text\n(?P<shown>.*?)```)?",
    re.DOTALL,
)
_RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}


def follow(page: str, folder: Path) -> Iterator[tuple[str, str]]:
    """For each block whose output the page shows: that, and what was printed."""
    # The paper's runs are copied in, since `make reproduce` recomputes them.
    stored = DOCS.parent / "results/reference/liu2024"
    shutil.copytree(stored, folder / "results/liu2024", ignore=shutil.ignore_patterns("report"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for block in _BLOCK.finditer((DOCS / page).read_text(encoding="utf-8")):
        code = block["code"]
        if block["file"]:
            (folder / block["file"]).write_text(code, encoding="utf-8")
        elif _can_run(code):
            done = subprocess.run(
                [*_RUNNERS[block["language"]], code],
                cwd=folder,
                env=os.environ | {"PATH": path, "PYTHONUTF8": "1", "COLUMNS": "120"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            )
            if done.returncode:
                raise RuntimeError(f"This failed:\n{code}\n{done.stdout}")
            if block["shown"] is not None:
                yield block["shown"], done.stdout


def _can_run(code: str) -> bool:
    """hbfs is installed already, and LaTeX may not be."""
    return "pip install" not in code and ("pdflatex" not in code or bool(shutil.which("pdflatex")))
