import pickle
import random
import threading
from dataclasses import replace

import numpy as np
import pytest

from hbfs import HbfsError, check_optimizer, run_study
from hbfs.search.adapters import adapter
from hbfs.search.driver import drive
from hbfs.search.optimizer import Problem
from hbfs.search.registry import resolve_algorithms

pytest.importorskip("niapy")
pytest.importorskip("mealpy")

WEIGHTS = np.random.default_rng(0).random(12)
# mealpy ties these to the population's size.
SETTINGS = {"mealpy:OriginalCEM": ":n_best=10", "mealpy:ImprovedTLO": ":n_teachers=3"}
# mealpy's own code raises IndexError when an empire gets no colonies, or a river no streams.
FAULTY = {"mealpy:OriginalICA", "mealpy:OriginalWCA"}


def problem(budget, agents=30, iterations=100):
    return Problem(12, agents, iterations, budget, 1.0, 12, lambda: np.arange(12))


def errors(masks):
    return np.abs(np.sin(masks @ WEIGHTS))


def build(spec):
    return resolve_algorithms(spec)[0].build()


def run(optimizer, problem, seed=0):
    """The outcome, and the distinct subsets in order."""
    seen = []

    def recording(masks):
        seen.extend(masks.tolist())
        return errors(masks)

    return drive(optimizer, problem, recording, np.random.default_rng(seed)), seen


def surroundings():
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    return pickle.dumps(states), threading.active_count(), np.geterr()


@pytest.mark.parametrize("library", ["niapy", "mealpy"])
def test_every_algorithm_is_seeded_spends_its_budget_and_leaves_no_trace(library):
    names = [f"{library}:{name}" for name in adapter(library).catalogue()]
    assert len(names) > 70
    for name in sorted(set(names) - FAULTY):
        optimizer, before = build(name + SETTINGS.get(name, "")), surroundings()
        (outcome, first), (_, second) = (run(optimizer, problem(101)) for _ in range(2))
        assert (outcome.evaluations, first, surroundings()) == (101, second, before), name


def direct_run(solve):
    """The distinct subsets that a library asks for when it runs without hbfs."""
    seen = {}

    def objective(x):
        mask = x >= 0.5
        if not mask.any():
            return 1.0
        return seen.setdefault(tuple(mask.tolist()), errors(mask[None])[0])

    solve(objective, int(np.random.default_rng(0).integers(2**31)))
    return [list(mask) for mask in seen]


def test_niapy_searches_as_it_does_alone():
    from niapy.algorithms.basic import MothFlameOptimizer  # its schedule follows max_iters
    from niapy.problems import Problem as NiaProblem
    from niapy.task import Task

    def solve(objective, seed):
        box = type("Box", (NiaProblem,), {"_evaluate": staticmethod(objective)})(12, 0, 1)
        MothFlameOptimizer(population_size=10, seed=seed).run(Task(box, max_iters=20))

    assert run(build("niapy:MothFlameOptimizer"), problem(210, 10, 20))[1] == direct_run(solve)


def test_mealpy_searches_as_it_does_alone():
    from mealpy import GWO, FloatVar

    def solve(objective, seed):
        box = {"bounds": FloatVar([0] * 12, [1] * 12), "obj_func": objective, "log_to": None}
        GWO.OriginalGWO(epoch=20, pop_size=10).solve(box, seed=seed)

    assert run(build("mealpy:OriginalGWO"), problem(210, 10, 20))[1] == direct_run(solve)


def test_a_schedule_ends_with_the_budget_whatever_an_iteration_costs(monkeypatch):
    from niapy.algorithms.basic import BatAlgorithm

    progress = []

    def three_evaluations(self, task, *state, **parameters):
        progress.append((task.iters + 1) / task.max_iters)
        for position in state[0][:3]:
            task.eval(position)
        return *state, parameters

    monkeypatch.setattr(BatAlgorithm, "run_iteration", three_evaluations)
    run(build("niapy:BatAlgorithm"), problem(70, 10, 6))
    assert progress[1:] == [t / 20 for t in range(2, 21)]


def test_a_stalled_library_ends_and_a_failing_one_raises(monkeypatch):
    from niapy.algorithms.basic import BatAlgorithm

    monkeypatch.setattr(BatAlgorithm, "run_iteration", lambda _, task, *state, **p: (*state, p))
    assert run(build("niapy:BatAlgorithm"), problem(500))[0].evaluations == 30
    monkeypatch.setattr(BatAlgorithm, "run_iteration", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(build("niapy:BatAlgorithm"), problem(500))


@pytest.mark.parametrize("setting", [":levy=0.5", ":transfer=s2", ":transfer=v2"])
def test_settings_and_the_seed_change_the_search(setting):
    plain = run(build("niapy:HHO"), problem(600))[1]
    assert run(build("niapy:HHO" + setting), problem(600))[1] != plain
    assert run(build("niapy:HHO"), problem(600), seed=1)[1] != plain


def test_a_v_shaped_function_flips_each_agents_own_last_bits(monkeypatch):
    from niapy.algorithms.basic import BatAlgorithm

    def stand_still(self, task, *state, **parameters):
        for position in (0.3, 0.8):
            task.eval(np.full(task.dimension, position))
        return *state, parameters

    monkeypatch.setattr(BatAlgorithm, "run_iteration", stand_still)
    wide = Problem(20_000, 2, 5, 12, 1.0, 20_000, None)
    search = build("niapy:BatAlgorithm:transfer=v2").search(wide, np.random.default_rng(0))
    shares = [search.send(np.ones(1) if turn else None).mean() for turn in range(8)]
    assert shares[4:] == pytest.approx([np.tanh(0.3), 1 - np.tanh(0.2)] * 2, abs=0.01)


def test_names_and_refusals():
    found = resolve_algorithms("NiaPy:hho,mealpy:gwo")
    assert [a.label for a in found] == ["niapy:HarrisHawksOptimization", "mealpy:OriginalGWO"]
    with pytest.raises(HbfsError, match="Did you mean 'BatAlgorithm'"):
        resolve_algorithms("niapy:BatAlgoritm")
    with pytest.raises(HbfsError, match=r"refuses these settings.*n_best"):
        build("mealpy:OriginalCEM").check(problem(100))
    with pytest.raises(HbfsError, match=r"needs niapy 0\.1, not niapy 2"):
        replace(found[0], digest="niapy 0.1").build()


def test_an_adapted_algorithm_keeps_the_contract():
    assert "gives one result for one seed" in check_optimizer(build("niapy:HHO"))


def test_a_population_too_small_for_niapy_is_refused_before_any_run(tmp_path):
    with pytest.raises(HbfsError, match="GreyWolfOptimizer needs at least 3 agents, not 1"):
        run_study(algorithms="niapy:GWO", datasets="zoo", agents=1, out=tmp_path / "s")
    assert not (tmp_path / "s").exists()


def test_every_niapy_algorithm_runs_with_the_fewest_agents_that_it_accepts():
    for name in adapter("niapy").catalogue():
        optimizer = build(f"niapy:{name}")
        for agents in (optimizer.min_agents, optimizer.min_agents + 1):
            assert run(optimizer, problem(40, agents, 5))[0].evaluations <= 40, name
