"""Wrapper feature selection with metaheuristics."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use, so that `hbfs --help` loads neither NumPy nor Numba.
_HOMES = {
    "Choice": "hbfs.search.selector",
    "HbfsError": "hbfs.errors",
    "Optimizer": "hbfs.search.optimizer",
    "Problem": "hbfs.search.optimizer",
    "Selector": "hbfs.search.selector",
    "SwarmSelector": "hbfs.select.selector",
    "check_optimizer": "hbfs.search.contract",
    "export_splits": "hbfs.study.export",
    "import_results": "hbfs.study.imports",
    "knn_error": "hbfs.scoring.knn.error",
    "load_dataset": "hbfs.data.load",
    "load_results": "hbfs.study.results",
    "load_split": "hbfs.study.rows",
    "report_study": "hbfs.report.study",
    "run_study": "hbfs.study.api",
    "select_features": "hbfs.select.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hbfs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
