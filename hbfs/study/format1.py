"""Reads store format 1 as format 2. Its journals stay as they are on disk."""

from dataclasses import replace
from typing import Any

from hbfs.scoring.preprocess import MOST_LEVELS
from hbfs.scoring.traits import MANY_LEVELS
from hbfs.spec.estimators import FAMILIES
from hbfs.spec.settings import Settings
from hbfs.study.cell import Cell, DatasetInfo

# Format 1 keyed runs by a digest of hbfs's source. The release's stands for revision 1 of all.
_RELEASED_SOURCE = "cd10a9beda0ae746"
_ON_THE_KERNEL = ("accuracy", "balanced_accuracy", "f1_macro", "r2")
# The parameters with which these optimizers give today what their defaults gave then.
_FORMER_DEFAULTS: dict[str, dict[str, Any]] = {
    "bgsa": {"bounds": "redraw"},
    "bsfs": {"bounds": "redraw"},
    "exhaustive": {"objectives": 1},
}
FIRST_OF_EQUALS = "0"  # its driver kept the first of equally fit subsets, not the smallest
_SCIKIT_LEARN = "scikit-learn, as in format 1"  # it fitted every model but the default one


def migrate_entry(fields: Any) -> Any:
    """Its two accuracies held whichever score the study chose."""
    if not isinstance(fields, dict):
        return None
    if "error" in fields:
        return fields | {"fold": 0}
    rest = dict(fields)
    search, heldout = rest.pop("search_accuracy", None), rest.pop("heldout_accuracy", "absent")
    scores = {"search": {"score": search}, "heldout": {} if heldout is None else {"score": heldout}}
    return rest | scores | {"fold": 0, "split": "", "judged": {}, "front": []}


def migrate_document(document: dict[str, Any]) -> None:
    for settings in document["settings"]:
        settings["estimator"] = settings["estimator"] or "knn"
    for cell in (*document["cells"], *document["superseded"]):
        settings, source = document["settings"][cell["settings"]], cell.pop("source")
        on_kernel = settings["estimator"] == "knn" and settings["scoring"] in _ON_THE_KERNEL
        first = "1" if source == _RELEASED_SOURCE else f"of source {source}"
        alpha = document["algorithms"][cell["algorithm"]]["overrides"].get(
            "alpha", settings["alpha"]
        )
        revisions = {
            "scorer": f"knn {first}" if on_kernel else _SCIKIT_LEARN,
            "splitter": first,
            "driver": FIRST_OF_EQUALS if alpha == 1 else first,
        }
        cell |= {"revisions": revisions, "folds": 1, "judges": 0}
    document["judges"] = [[]]


def migrate_cell(cell: Cell) -> Cell:
    """Under today's key, so that runs which today's code would repeat exactly are reused."""
    algorithm = cell.algorithm
    former = _FORMER_DEFAULTS.get(algorithm.name, {})
    if algorithm.name == "bsfs" and algorithm.parameters.get("positions") != "bits":
        former = {}
    if algorithm.name == "forward" and cell.budget < len(cell.dataset.feature_names):
        former = {"cut_short": True}
    algorithm = replace(algorithm, parameters=former | algorithm.parameters)
    return replace(cell, algorithm=algorithm).keyed()


def former_reading(info: DatasetInfo) -> dict[str, Any]:
    """The options that undo what is inferred and mended today, but was not then."""
    task = "classification" if info.classes else "regression"
    literal = {"task": task, "time": "none", "groups": "none", "as_is": "all"}
    given = {name: value for name, value in info.options.items() if value is not None}
    return literal | given | {"keep": info.feature_names}


def as_computed(settings: Settings, revisions: dict[str, str], regression: bool) -> Settings:
    """For verifying: with scikit-learn's own model where today a compiled one has its name."""
    if MANY_LEVELS not in revisions["scorer"]:
        settings = replace(settings, max_levels=min(settings.max_levels, MOST_LEVELS))
    if revisions["scorer"] != _SCIKIT_LEARN:
        return settings
    if settings.estimator == "knn":
        ranking = any(
            word in settings.scoring for word in ("auc", "log_loss", "brier", "average", "top_k")
        )
        return replace(settings, estimator="knn(weights='uniform')" if ranking else "knn")
    names = FAMILIES.get(settings.estimator, (settings.estimator,) * 2)
    return replace(settings, estimator=names[regression])
