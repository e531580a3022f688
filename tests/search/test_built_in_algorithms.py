"""One contract for every built-in algorithm, and for every reading of the swarms."""

import os
import re
import subprocess
import sys
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from hbfs import check_optimizer
from hbfs.data.load import load_dataset
from hbfs.errors import HbfsError
from hbfs.run.splits import protocol_split
from hbfs.scoring.scorer import make_scorer
from hbfs.search.algorithm import BUILT_IN
from hbfs.search.driver import drive
from hbfs.search.moves.swarm import Swarm
from hbfs.search.optimizer import Problem
from hbfs.search.problem import make_problem
from hbfs.search.registry import resolve_algorithms
from hbfs.search.selector import Selector
from hbfs.spec.protocol import PRESETS
from hbfs.spec.settings import Settings

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROOT = Path(__file__).parents[2]
OPTIMIZERS = {name: resolve_algorithms(name)[0].build() for name in BUILT_IN}
SEARCHES = [name for name, optimizer in OPTIMIZERS.items() if not isinstance(optimizer, Selector)]
SWARMS = [name for name, optimizer in OPTIMIZERS.items() if isinstance(optimizer, Swarm)]
PARAMETERS = [(name, field) for name in SWARMS for field in fields(OPTIMIZERS[name])]
# These have an effect only beside another setting.
CONTEXT = {
    ("bgwopso", "positions"): {"form": "continuous"},
    ("bgwopso", "bounds"): {"form": "continuous"},
    ("bgwo", "bounds"): {"positions": "real"},
} | {
    ("hbcssdbo", parameter): {"salp_chain": False}
    for parameter in ("light", "random_light", "deflection", "obstacle_rate")
}


@cache
def zoo(features):
    dataset = load_dataset("zoo")
    X, names = dataset.X[:, :features], dataset.feature_names[:features]
    dataset = replace(dataset, X=X, feature_names=names)
    return dataset, protocol_split(dataset, PRESETS["paper"], np.random.default_rng(0)).inner


def search_zoo(optimizer, features, seed=0, **settings):
    (dataset, folds), settings = zoo(features), Settings(**settings)
    scorer, problem = (
        make_scorer(dataset, folds, settings.for_dataset(dataset)),
        make_problem(optimizer, dataset, folds, settings),
    )
    return drive(optimizer, problem, scorer.errors, np.random.default_rng(seed)), scorer


def trace(optimizer, features=20, agents=15, iterations=100, seed=0):
    """The distinct subsets of a run on a made-up problem, as bytes."""
    weights, seen = np.random.default_rng(1).integers(-9, 10, features), []

    def errors(masks):
        seen.append(np.packbits(masks).tobytes())
        return np.abs((masks * weights).sum(axis=1) - 40) / (9 * features + 40)

    budget = agents * (iterations + 1)
    problem = Problem(features, agents, iterations, budget, 0.99, features, weights.argsort)
    drive(optimizer, problem, errors, np.random.default_rng(seed))
    return b"".join(seen)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_passes_the_public_check(name):
    assert "gives one result for one seed" in check_optimizer(OPTIMIZERS[name])


@pytest.mark.parametrize("features", [1, 2, 3, 12])
@pytest.mark.parametrize("name", SEARCHES)
def test_the_mask_rescores_to_its_fitness_within_the_budget(name, features):
    optimizer = OPTIMIZERS[name]
    outcome, scorer = search_zoo(optimizer, features, agents=7, max_evaluations=150)
    assert outcome.mask.any()
    rescored = 0.99 * (1 - scorer.score(outcome.mask)) + 0.01 * outcome.mask.mean()
    assert outcome.fitness == pytest.approx(rescored, abs=1e-12)
    assert outcome.evaluations <= 150 or optimizer.proves_optimum


@pytest.mark.parametrize("name", SWARMS)
def test_a_swarm_spends_exactly_its_budget(name):
    for budget in (20, 333) if name == "sparseea" else (1, 7, 8, 100, 333):
        outcome, _ = search_zoo(OPTIMIZERS[name], 12, agents=7, max_evaluations=budget)
        assert outcome.evaluations == budget
    outcome, _ = search_zoo(OPTIMIZERS[name], 12, agents=7, iterations=10)
    assert outcome.evaluations == 7 + 10 * (3 * 7 + 3 if name == "bsfs" else 7)


@pytest.mark.parametrize("name", SWARMS)
def test_the_smallest_swarm_finds_the_only_feature(name):
    optimizer = OPTIMIZERS[name]
    for seed in range(10):
        outcome, _ = search_zoo(
            optimizer, 1, seed, agents=optimizer.min_agents, iterations=1 + (name == "sparseea")
        )
        assert outcome.mask.tolist() == [True]


def test_a_bare_abbreviation_names_the_binary_form():
    found = resolve_algorithms("HHO,sma,eo,mpa,sca,de,abc,bcso,pso")
    assert " ".join(a.label for a in found) == "bhho bsma beo bmpa bsca bde babc cso bpso"


def test_the_reconstructions_are_marked():
    marked = {name for name in SWARMS if OPTIMIZERS[name].reconstruction}
    assert len(SWARMS) == 27
    assert marked == {"bdto-gw", "bmgwo", "bgwo-ga"}


def test_the_manual_names_every_parameter():
    manual = "".join(
        (ROOT / "docs" / page).read_text("utf-8") for page in ("algorithms.md", "fronts.md")
    )
    assert {field.name for _, field in PARAMETERS} <= set(re.findall(r"`(\w+)[`=]", manual))


def other_values(field):
    if field.type is bool:
        return [not field.default]
    values = field.metadata.get("range") or get_args(field.type)
    return [value for value in values if value != field.default]


@pytest.mark.parametrize(
    ("name", "field"),
    [(name, field) for name, field in PARAMETERS if field.name != "right_angle"],  # 1 draw in 1,800
    ids=lambda value: getattr(value, "name", value),
)
def test_every_choice_and_limit_of_a_parameter_runs_and_changes_the_search(name, field):
    plain = replace(OPTIMIZERS[name], **CONTEXT.get((name, field.name), {}))
    traces = [trace(replace(plain, **{field.name: value})) for value in other_values(field)]
    # One end of a range may be too near the default to show; every choice must.
    kinds = 2 if field.metadata else len(traces) + (field.default != "auto")
    assert len({trace(plain), *traces}) >= kinds


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    [
        ("hbcssdbo", {"transfer": "s9"}, "transfer must be one of s1, s2"),
        ("hbcssdbo", {"levy_exponent": 2.5}, "levy_exponent must be from 0.3 to 1.99"),
        ("bga", {"mutation_rate": float("nan")}, "mutation_rate must be from 0 to 1"),
        ("bsfs", {"offspring": 0}, "offspring must be from 1"),
        ("bgwopso", {"positions": "real"}, "form=continuous"),
        ("bgwo", {"positions": "real", "variant": "crossover"}, "variant=sigmoid"),
        ("bgwo", {"bounds": "redraw"}, "bounds only with positions=real"),
        ("bgwopso", {"bounds": "redraw"}, "bounds only with form=continuous"),
    ],
)
def test_a_senseless_parameter_is_refused(name, parameters, words):
    with pytest.raises(HbfsError, match=words):
        replace(OPTIMIZERS[name], **parameters)


def test_subsets_do_not_depend_on_numpys_vector_instructions():
    script = (
        "from hashlib import sha256; from tests.search.test_built_in_algorithms import *\n"
        "for name in SWARMS: print(sha256(trace(OPTIMIZERS[name], 40, 30, 100)).hexdigest())"
    )
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    digests = [
        subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(disabled)},
            cwd=ROOT,
            capture_output=True,
            check=True,
        ).stdout.split()
        for disabled in ([], found)
    ]
    assert len(digests[0]) == len(SWARMS)
    assert digests[0] == digests[1]
