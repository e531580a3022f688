"""A study may come from anyone, so its stored code runs only if the user has that code anyway."""

import tokenize
from collections.abc import Iterable
from pathlib import Path

from hbfs.errors import HbfsError
from hbfs.search.algorithm import Algorithm
from hbfs.search.plugins import packages
from hbfs.spec.objects import Packed
from hbfs.study.cell import Cell


def refuse_unknown_code(cells: Iterable[Cell], study: Path, algorithms: bool = True) -> None:
    """Their estimators and scorers count always, and their `algorithms` where those will run."""
    unknown = set()
    for cell in cells:
        values = *vars(cell.settings).values(), *cell.judges
        unknown |= {value.name for value in values if isinstance(value, Packed)}
        if algorithms and not _is_at_hand(cell.algorithm, study.resolve()):
            unknown.add(cell.algorithm.label)
    if unknown:
        raise HbfsError(
            f"{study} stores the code of {', '.join(sorted(unknown))}, which matches no file or "
            "package of yours. Nothing was run. If you trust the study's author, add "
            "--run-stored-code."
        )


def _is_at_hand(algorithm: Algorithm, study: Path) -> bool:
    match algorithm.source:
        case {"kind": "file", "folder": folder, "texts": texts}:
            return all(_has_copy(Path(folder, name), text, study) for name, text in texts.items())
        case {"kind": "package", "target": target}:
            return any(point.value == target for point in packages.installed().values())
        case {"kind": "library"}:
            return True
    return not algorithm.source  # a built-in; what remains was pickled from Python


def _has_copy(path: Path, text: str, study: Path) -> bool:
    """A file inside the study's folder arrived with it, and so vouches for nothing."""
    try:
        if not path.is_file() or path.resolve().is_relative_to(study):
            return False
        with tokenize.open(path) as file:
            return file.read() == text
    except (OSError, SyntaxError, ValueError):
        return False
