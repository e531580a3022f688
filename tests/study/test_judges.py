"""Further models that score each chosen subset."""

from pathlib import Path

import pytest

from hbfs import load_results
from hbfs.scoring import traits
from tests.study.support import SMALL, hbfs, refusal

RUN = f"run --dataset wine --protocol heldout {SMALL} --out s --algo"


def test_a_failing_judge_loses_neither_the_search_nor_another_judge():
    assert "a judge failed" in hbfs(f"{RUN} bssa --judge 'tree,svm(C=-1)'", status=1)
    assert load_results("s").heldout_accuracy_tree.notna().tolist() == [True, True]
    assert "0 computed, 2 reused." in hbfs(f"{RUN} bssa --judge tree")
    assert "no difference" in hbfs("verify s --jobs 1")


def test_a_revised_judge_scores_again_and_its_former_scores_are_not_compared(monkeypatch):
    hbfs(f"{RUN} bssa,bgwo --judge knn --estimator tree")
    monkeypatch.setitem(traits.MODELS, "knn", traits.MODELS["knn"]._replace(revision=99))
    assert "2 of them judged anew" in hbfs(f"{RUN} bssa --judge knn --estimator tree")
    assert set(load_results("s").dropna(subset="heldout_score_knn").algorithm) == {"bssa"}


@pytest.mark.parametrize("second", ["bssa", "bssa:label=twin"])
def test_blocks_that_share_runs_get_all_their_judges(second):
    blocks = f'[[grid]]\njudge = "tree"\n[[grid]]\njudge = "svm"\nalgorithms = "{second}"'
    Path("c.toml").write_text(f'algorithms = "bssa"\ndatasets = "wine"\n{blocks}')
    hbfs(f"run --config c.toml --protocol heldout {SMALL} --out s")
    assert load_results("s")[["heldout_score_tree", "heldout_score_svm"]].notna().all(axis=None)


def test_auto_is_no_judge():
    assert "only `select` takes auto" in refusal(f"{RUN} bssa --judge auto")
