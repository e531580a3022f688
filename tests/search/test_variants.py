import json
import pickle
import subprocess
import sys
import tomllib
from collections.abc import Callable
from typing import Literal

import numpy as np
import pytest

from hbfs import HbfsError, Optimizer
from hbfs.search.algorithm import BUILT_IN
from hbfs.search.optimizers.bssa import BSSA
from hbfs.search.registry import Algorithm, resolve_algorithms


class Knobs(Optimizer):
    count: int = 2
    rate: float = 0.5
    flag: bool = False
    mode: Literal["fast", "slow"] = "fast"
    limit: "int | None" = 4
    note: str = ""
    weights: tuple[float, ...] = (1.0, 2.0)
    shape: Callable = abs
    plain = 3


class Gravity(Optimizer):
    alpha: float = 20.0


def labels(specs):
    return [algorithm.label for algorithm in resolve_algorithms(specs)]


def test_every_built_in_resolves_to_itself():
    for name, algorithm in zip(BUILT_IN, resolve_algorithms(list(BUILT_IN)), strict=True):
        assert (algorithm.name, algorithm.label, algorithm.source) == (name, name, {})
        assert type(algorithm.build()).__name__ == BUILT_IN[name]


def test_a_name_imports_only_its_own_optimizer():
    program = (
        "import sys; from hbfs.search.registry import resolve_algorithms as r; r('random');"
        "print(*[m for m in sys.modules if '.optimizers.' in m or m in ('numba', 'niapy')])"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert loaded.split() == ["hbfs.search.optimizers.random"]


def test_names_ignore_case_spaces_and_repeats():
    assert labels(" BSSA, bDTO_GW,,bssa,bdtogw,") == ["bssa", "bdto-gw"]


def test_sweeps_give_every_combination_and_defaults_are_left_out():
    found = resolve_algorithms("bssa:Transfer=S2+v2:k=1+3")
    assert [(a.label, a.parameters, a.overrides) for a in found] == [
        ("bssa:k=1", {}, {"k": 1}),
        ("bssa:k=3", {}, {"k": 3}),
        ("bssa:k=1:transfer=v2", {"transfer": "v2"}, {"k": 1}),
        ("bssa:k=3:transfer=v2", {"transfer": "v2"}, {"k": 3}),
    ]
    assert (found[3].name, found[3].title) == ("bssa", "BSSA (k=3, transfer=v2)")
    assert found[3].build() == BSSA(transfer="v2")


def test_text_a_table_an_instance_and_the_label_agree():
    table = tomllib.loads('Name = "bssa"\nleader-steps = "down"\nfitness.alpha = [0.9]')
    expected = resolve_algorithms("bssa:leader_steps=down:alpha=.90")
    assert resolve_algorithms([table]) == expected
    assert resolve_algorithms({"name": BSSA(leader_steps="down"), "alpha": 0.9}) == expected
    assert resolve_algorithms(expected[0].label) == expected


def test_a_label_replaces_the_settings_but_not_the_swept_ones():
    assert labels("bssa:transfer=v1:label=C++ & 50%") == ["C++ & 50%"]
    assert labels("bssa:transfer=v1:k=1+3:label=V") == ["V:k=1", "V:k=3"]


@pytest.mark.parametrize(
    ("key", "given", "expected"),
    [
        ("count", "3", 3),
        ("count", 3.0, 3),
        ("count", np.int64(3), 3),
        ("rate", 1, 1.0),
        ("rate", "1e-3", 0.001),
        ("flag", "TRUE", True),
        ("flag", 1, True),
        ("mode", "Slow", "slow"),
        ("limit", "none", None),
        ("limit", "7", 7),
        ("note", "007", "007"),
        ("weights", [3, 4], [3, 4]),
    ],
)
def test_values_take_their_annotated_type(key, given, expected):
    (algorithm,) = resolve_algorithms({"name": Knobs, key: given})
    assert algorithm.parameters == {key: expected}
    assert type(algorithm.parameters[key]) is type(expected)


def test_an_exponents_sign_does_not_sweep():
    found = resolve_algorithms("hbcssdbo:levy_scale=1e+1+2")
    assert [a.parameters["levy_scale"] for a in found] == [10, 2]


def test_a_list_of_lists_sweeps_a_list():
    found = resolve_algorithms({"name": Knobs, "weights": [[1, 2], [3]]})
    assert [a.parameters for a in found] == [{}, {"weights": [3]}]


def test_an_optimizers_own_alpha_is_never_taken_for_the_fitnesss():
    with pytest.raises(HbfsError, match=r"optimizer\.alpha .* fitness\.alpha"):
        resolve_algorithms({"name": Gravity, "alpha": 0.5})
    (both,) = resolve_algorithms({"name": Gravity(alpha=5), "fitness.alpha": 0.5})
    assert (both.parameters, both.overrides) == ({"alpha": 5}, {"alpha": 0.5})


def test_a_subclass_may_change_a_default_without_annotating_it():
    class Flipping(BSSA):
        transfer = "v2"

    (algorithm,) = resolve_algorithms(Flipping)
    assert (algorithm.build().transfer, algorithm.title) == ("v2", "Flipping")


def test_an_instance_cannot_lose_a_setting():
    class Handmade(Optimizer):
        def __init__(self, rate=0.1):
            self.rate = rate

    assert resolve_algorithms(Handmade(0.3))[0].build().rate == 0.3
    knobs = Knobs()
    knobs.plain = 4
    with pytest.raises(HbfsError, match=r"Annotate Knobs\.plain"):
        resolve_algorithms(knobs)


def test_an_algorithm_survives_json_and_pickle():
    (algorithm,) = resolve_algorithms("bdto-gw:k=3:transfer=v1")
    assert algorithm.reconstruction
    assert Algorithm(**json.loads(json.dumps(algorithm.to_json()))) == algorithm
    assert {pickle.loads(pickle.dumps(algorithm))} == {algorithm}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "at least one algorithm"),
        ("hbcsdbo", "Did you mean 'hbcssdbo'"),
        ("bssa:tranfer=v1", "Did you mean 'transfer'"),
        ("bssa:transfer=treshold", "Did you mean 'threshold'"),
        ("bssa:k=1,3", "Write variants as in"),
        ("bssa:k=1,alpha=0.9", "Write variants as in"),
        ("bssa(k=3)", "Write variants as in"),
        ("bssa:k=1:K=3", "set twice"),
        ("bssa:k=0", "at least 1"),
        ("bssa:k=", "whole number"),
        ("bssa:k=2.5", "whole number"),
        ("bssa:alpha=1.5", "at most 1"),
        ("bssa:alpha=nan", "must be a number"),
        ("bssa:label=", "line of text"),
        ("bssa:label=x,bdbo:label=x", "Two different algorithms"),
        ({"k": 3}, "needs a name"),
        ({"name": "bssa", "k": []}, "no values"),
        ({"name": "bssa", "k": True}, "whole number"),
        ({"name": "bssa", "k": range(1, 1002)}, "limit is 1000"),
        ({"name": Knobs, "flag": 2}, "true or false"),
        ({"name": Knobs, "shape": "sin"}, "set in the class"),
        ({"name": Knobs, "plain": 1}, "Annotate"),
        (3, "An algorithm is"),
    ],
)
def test_bad_specs_are_explained(spec, message):
    with pytest.raises(HbfsError, match=message):
        resolve_algorithms(spec)
