"""Small studies whose results are on record. `python -m tests.run.golden` records new ones.

A stored run is reused whenever its key matches, so one key must always give one result.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from hbfs import load_dataset, run_study
from hbfs.scoring.traits import MODELS
from hbfs.search.algorithm import BUILT_IN
from hbfs.spec.settings import FILTERS
from hbfs.study.cell import checksum
from hbfs.study.store import Store

RECORD = Path(__file__).with_name("golden.json")
SHORT = {"algorithms": "random", "datasets": "mixed", "iterations": 1}
CASES = {
    **{name: {"algorithms": name, "datasets": "wine"} for name in BUILT_IN},
    "auto, evolving": {"algorithms": "auto", "datasets": "sonar"},
    "limits on size": SHORT | {"algorithms": "bssa", "min_features": 2, "max_features": 3},
    **{f"prefilter {name}": SHORT | {"prefilter": f"{name}:3"} for name in FILTERS},
    **{f"scorer {name}": SHORT | {"estimator": name} for name in MODELS},
    **{f"scoring {name}": SHORT | {"scoring": name} for name in ("auc", "balanced_accuracy")},
    "regression": SHORT | {"datasets": "amounts"},
    "groups": SHORT | {"datasets": "grouped", "outer": 0.3, "inner": 3},
    "folds": SHORT | {"outer": 3, "inner": "loo"},
    "share": SHORT | {"outer": 0.3, "inner": 0.4},
    "forward": SHORT | {"outer": "forward:2", "inner": "forward"},
}


def _dataset(name):
    if name not in ("mixed", "amounts", "grouped"):
        return name
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(120, 6)).round(3), columns=list("abcdef"))
    amount = frame.a - frame.b * frame.c + rng.normal(size=120).round(3)
    frame = frame.mask(rng.random(frame.shape) < 0.05).assign(g=rng.choice(list("pqrs"), 120))
    frame["y"] = amount if name == "amounts" else (amount > 0.5).astype(int)
    if name == "grouped":
        return load_dataset(frame.assign(site=np.arange(120) % 17), "y", groups="site")
    return load_dataset(frame, "y")


def compute(case):
    """The key that its runs are stored under, and a checksum of their results."""
    options = CASES[case] | {"datasets": _dataset(CASES[case]["datasets"])}
    with TemporaryDirectory() as folder:
        runs = run_study(**options, protocols="heldout", runs=2, jobs=1, out=folder)
        [cell] = Store(folder).manifest().cells
    columns = ["split", "selected", "evaluations", "distinct", "fitness", "heldout_score"]
    return [cell.key, checksum(runs[columns].round(9).to_numpy().tolist())]


def recorded():
    return json.loads(RECORD.read_text())


if __name__ == "__main__":
    before, now = recorded(), {case: compute(case) for case in CASES}
    for case, (key, results) in now.items():
        if before.get(case, [None])[0] == key and before[case][1] != results:
            raise SystemExit(
                f"{case}: its results changed, so raise the revision of what did that."
            )
    lines = (f" {json.dumps(case)}: {json.dumps(now[case])}" for case in now)
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
