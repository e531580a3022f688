"""The architecture page against the code."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "hbfs"
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
LAYERS = re.findall(r"^\| `(\w+)/` \|", PAGE, re.MULTILINE)


def test_each_path_exists():
    paths = re.findall(r"`([\w/]+(?:/|\.pyi?|\.md))`", PAGE)
    assert "search/driver.py" in paths
    assert [
        path for path in paths if not ((PACKAGE / path).exists() or (ROOT / path).exists())
    ] == []


def test_each_package_is_named():
    assert sorted(LAYERS) == sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py"))


def test_a_package_imports_only_from_those_above_it():
    downward = [
        (path.relative_to(PACKAGE).as_posix(), imported)
        for place, layer in enumerate(LAYERS)
        for path in (PACKAGE / layer).rglob("*.py")
        for imported in re.findall(r"(?:from|import) hbfs\.(\w+)", path.read_text("utf-8"))
        if imported in LAYERS[place + 1 :]
    ]
    assert downward == []
