from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from hbfs import HbfsError
from hbfs.data.catalogue import dataset_names, entry
from hbfs.study.config import load_config
from hbfs.study.runner import prepare_study
from tests.study.support import write_plugin

CLEAN = 'algorithms = ["bssa", "bgsa"]\ndatasets = ["zoo"]\nmax_evaluations = 50\nruns = 3\n'
BLOCKS = """
algorithms = ["bssa"]
datasets = ["zoo", "wine"]
protocols = "paper"
runs = 2
[[grid]]
[[grid]]
protocols = "nested"
runs = 5
[[grid]]
fixed = true
algorithms = ["exhaustive"]
datasets = ["wine"]
"""


def planned(content, name="my.toml", **flags):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return prepare_study(name, **flags)


def grid(study):
    return {cell.place[:3]: cell.runs for cell in study.cells}


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n\r\n"),
        'Algo = "BSSA, bgsa"\nDataset = "ZOO"\nmax-evaluations = "50"\nRUNS = 3.0',
    ],
)
def test_a_config_as_people_type_it_plans_the_same_study(content):
    assert planned(content).cells == planned(CLEAN).cells


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("agnets = 5", "my.toml: Unknown key 'agnets'. Did you mean 'agents'"),
        ("[[grid]]\nscalling = 'none'", "Did you mean 'scaling'"),
        ("[[grid]]\nname = 'x'", "Unknown key 'name'"),
        ("grid = 3", r"\[\[grid\]\]"),
        ("Runs = 4", "runs is set twice"),
        ("agents = 2.5", "agents must be a whole number"),
        ("agents = true", "agents must be a whole number"),
        ("agents = inf", "agents must be a whole number"),
        ("agents = []", "agents is an empty list"),
        ("seed = -1", "seed must be a whole number of at least 0"),
        ("alpha = nan", "alpha must be above 0"),
        ("scaling = 'min-max'", "Did you mean 'minmax'"),
        ("protocols = [3]", "protocols must be text"),
        ("report = 'liu'", "Did you mean 'liu2024'"),
        ("name = '../up'", "also names the study's folder"),
        ("name = 'reference'", "has another use"),
        ("agents = ", "not valid TOML.*line 5"),
    ],
)
def test_a_mistake_is_named(line, message):
    with pytest.raises(HbfsError, match=message):
        planned(CLEAN + line + "\n")


def test_other_encodings_are_refused_by_name():
    with pytest.raises(HbfsError, match="not UTF-8"):
        planned(CLEAN.encode("utf-16"))


def test_blocks_override_the_top_level():
    assert grid(planned(BLOCKS)) == {
        ("bssa", "Zoo", "paper"): 2,
        ("bssa", "WineEW", "paper"): 2,
        ("bssa", "Zoo", "nested"): 5,
        ("bssa", "WineEW", "nested"): 5,
        ("exhaustive", "WineEW", "paper"): 2,
    }


def test_flags_override_every_block_but_only_narrow_a_fixed_one():
    assert grid(planned(BLOCKS, datasets="sonar", runs=1)) == {
        ("bssa", "SonarEW", "paper"): 1,
        ("bssa", "SonarEW", "nested"): 1,
    }
    assert ("exhaustive", "WineEW", "paper") in grid(planned(BLOCKS, datasets="sonar,wineew"))


def test_an_added_algorithm_joins_the_blocks_that_are_not_fixed():
    with_fixed_elsewhere = BLOCKS.replace('datasets = ["wine"]', 'datasets = ["heart"]')
    added = grid(planned(with_fixed_elsewhere, add="bgsa"))
    assert {place[1:] for place in added if place[0] == "bgsa"} == {
        (dataset, protocol) for dataset in ("Zoo", "WineEW") for protocol in ("paper", "nested")
    }


def test_iterations_on_the_command_line_lift_a_configs_budget():
    assert {cell.budget for cell in planned(CLEAN, iterations=2).cells} == {90}


def test_a_list_of_settings_is_crossed():
    study = planned(CLEAN + "agents = [5, 10]\nscaling = ['none', 'minmax']")
    assert len({cell.settings.label for cell in study.cells}) == 4
    assert study.total == 4 * 2 * 2 * 3


def test_paths_start_at_the_config_and_flags_at_the_working_folder():
    write_plugin(name="project/mine.py")
    write_plugin("pass  # another", name="other.py")
    Path("project/t.csv").write_text(
        "a,b,y\n" + "".join(f"{i % 7},{i % 3},{i % 2}\n" for i in range(30))
    )
    content = 'algorithms = "mine.py:Mine"\ndatasets = [{path = "t.csv", target = "b"}]'
    study = planned(content, name="project/my.toml", add="other.py:Mine")
    assert {cell.place[:2] for cell in study.cells} == {
        ("mine.py:Mine", "t"),
        ("other.py:Mine", "t"),
    }
    assert study.cells[0].dataset.feature_names == ["a", "y"]


def test_only_flags_that_change_a_config_move_its_folder():
    def folder(**flags):
        return planned(CLEAN, **flags).store.directory

    assert folder() == folder(runs=3, agents="30", protocols="paper,heldout") == Path("results/my")
    changed = [folder(runs=4), folder(runs=5), folder(datasets="wine"), folder(iterations=100)]
    assert len({Path("results/my"), *changed}) == 5
    assert folder(runs=4) == folder(runs="4", seed=0)
    assert folder(runs=4, out="elsewhere") == Path("elsewhere")


def test_the_papers_configs_hold_their_designs():
    for name, shape, effort, protocol in [
        ("liu2024", (6, 16, 10), (30, 100), "paper"),
        ("khafaga2023", (24, 8, 30), (10, 50), "heldout"),
    ]:
        study = prepare_study(name.upper())
        algorithms, datasets, protocols = zip(*grid(study), strict=True)
        assert (len(set(algorithms)), len(set(datasets)), study.cells[0].runs) == shape
        assert set(protocols) == {protocol}
        assert {(cell.settings.agents, cell.iterations) for cell in study.cells} == {effort}
        assert study.config.values["report"] == name
        assert study.store.directory == Path("results", name)


def test_the_first_papers_datasets_are_the_same_wherever_they_are_used():
    papers = set(dataset_names()) - {"Exactly2", "PenglungEW"}
    assert {cell.dataset.name for cell in prepare_study("liu2024").cells} == papers
    cells = prepare_study("audit").cells
    varied = {cell.dataset.name for cell in cells if cell.algorithm.label.startswith("hbcssdbo:")}
    assert varied == papers - {"KrvskpEW", "WaveformEW"}


def test_the_audit_has_one_setting_and_an_optimum_wherever_one_can_be_proven():
    cells = prepare_study("audit").cells
    assert {cell.settings.label for cell in cells} == {
        "30 agents, 3030 evaluations, scaling minmax, seed 1000"
    }
    assert {cell.dataset.name for cell in cells if cell.proves_optimum} == {
        name for name in dataset_names() if entry(name).features <= 22
    }
    assert Counter(cell.protocol for cell in cells if cell.algorithm.label == "auto") == {
        "paper": 18,
        "heldout": 18,
        "nested": 18,
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("name = \u201cmine\u201d", "curly quotes"),
        ('name\u00a0= "mine"', "non-breaking spaces"),
        (r'datasets = ["C:\Users\t.csv"]', "single quotes"),
        ('algorithms = [{ name = "hbcssdbo", chaos = False }]', "lower case"),
        ("runs: 3", "key = value"),
        ("datasets = [zoo, wine]", "between quotes"),
    ],
)
def test_a_common_slip_in_toml_is_named(line, cause):
    Path("c.toml").write_text(f"seed = 1\n{line}\n", encoding="utf-8")
    with pytest.raises(HbfsError, match=f"line 2.*{cause}"):
        prepare_study("c.toml")


def test_a_reading_option_outside_a_dataset_applies_to_all():
    Path("c.toml").write_text(f'{CLEAN}Target = "legs"')
    assert "legs" not in prepare_study("c.toml").cells[0].dataset.feature_names


@pytest.mark.parametrize("given", [{"k": 82}, {"algorithms": "bssa:k=3+82"}])
def test_more_neighbours_than_training_rows_are_refused(given):
    with pytest.raises(HbfsError, match=r"k is 82, .* rows of Zoo"):
        prepare_study(**{"algorithms": "bssa", "datasets": "zoo"} | given)


def test_an_array_sweeps_as_a_list_does():
    study = prepare_study(algorithms="bssa", datasets="zoo", protocols="paper", k=np.arange(1, 3))
    assert [cell.algorithm.label for cell in study.cells] == ["bssa:k=1", "bssa:k=2"]


def test_a_config_answers_without_its_suffix_but_never_hides_a_bundled_one():
    for name in ("mine", "liu2024"):
        Path(f"{name}.toml").write_text(CLEAN)
    assert (load_config("mine").values["runs"], load_config("liu2024").values["runs"]) == (3, 10)
    with pytest.raises(HbfsError, match="The bundled one is --config audit"):
        load_config("audit.toml")
