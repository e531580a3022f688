"""P1's claims under its four readings, and the share of the split in its spreads."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hbfs.papers.liu2024 import readings
from hbfs.papers.liu2024.reproduction import claims_sections, result_section
from hbfs.papers.liu2024.spread import split_shares
from hbfs.report.document import Document
from hbfs.study.runner import prepare_study
from tests.papers.support import LIU, cells, study

PAPER = replace(LIU, claims=[claim for claim in LIU.claims if claim.says == "Mean accuracy"])
HOLDS, OPEN, FAILS = 0.9461, 0.935 + 0.03 * np.tile([-1, 1], 5), 0.8
ORDER = [(scaling, real) for scaling in ("none", "minmax") for real in (False, True)]


def invent(*accuracies):
    """A reading for each that is given, in `ORDER`."""
    parts = []
    for accuracy, (scaling, real) in zip(accuracies, ORDER, strict=False):
        if accuracy is None:
            continue
        runs = study(accuracy, scaling=scaling, setting=f"scaling {scaling}, seed 0", selected="")
        if real:
            labels = runs["algorithm"].replace("bgwopso", "bgwopso:form=continuous")
            runs["algorithm"] = labels + ":positions=real"
            runs["parameters"] = [{"positions": "real"}] * len(runs)
        parts.append(runs.assign(title=runs["algorithm"], reconstruction=False))
    return pd.concat(parts, ignore_index=True)


@pytest.fixture(autouse=True)
def nothing_shipped(monkeypatch):
    monkeypatch.setattr(readings, "load_results", lambda _: invent(HOLDS).iloc[:0])


def report(runs):
    """The claim's verdict, and the opening's prose."""
    found = readings.readings_of(PAPER, runs, readings.featured(runs))
    [verdict] = cells(Document("", claims_sections(found)), "claims")["Verdict"]
    blocks = result_section(found, []).blocks
    return verdict.text, " ".join(block for block in blocks if isinstance(block, str))


@pytest.mark.parametrize(
    ("accuracies", "verdict"),
    [
        ((HOLDS, HOLDS, HOLDS, HOLDS), "reproduced"),
        ((HOLDS, HOLDS, FAILS, OPEN), "depends on scaling"),
        ((FAILS, HOLDS, FAILS, HOLDS), "depends on positions"),
        ((HOLDS, HOLDS, HOLDS, OPEN), "depends on scaling and positions"),
        ((FAILS, FAILS, FAILS, OPEN), "inconclusive"),
        ((FAILS, FAILS, FAILS, FAILS), "not reproduced"),
        ((HOLDS,), "holds under the 1 of 4 readings tried"),
        ((HOLDS, HOLDS), "holds under the 2 of 4 readings tried"),
        ((HOLDS, FAILS), "depends on positions"),
        ((None, None, HOLDS), "holds under the 1 of 4 readings tried"),
    ],
)
def test_a_claim_is_reproduced_only_under_all_four(accuracies, verdict):
    found, prose = report(invent(*accuracies))
    assert found == verdict
    assert ("This study lacks" in prose) == (len(accuracies) < 4)


def test_an_unfinished_reading_does_not_count():
    runs = invent(HOLDS, HOLDS, HOLDS, HOLDS).iloc[:-1]
    assert report(runs)[0] == "holds under the 3 of 4 readings tried"


def test_shipped_readings_join_only_a_study_that_equals_the_shipped_main_one(monkeypatch):
    monkeypatch.setattr(readings, "load_results", lambda _: invent(HOLDS, HOLDS, FAILS, FAILS))
    own = invent(HOLDS)
    verdict, prose = report(own)
    assert (verdict, "results/reference/liu2024" in prose) == ("depends on scaling", True)
    own.loc[7, "fitness"] += 1e-9
    verdict, prose = report(own)
    assert (verdict[:17], "results/reference" in prose) == ("holds under the 1", False)


def test_a_users_own_variant_or_scaling_is_tabulated():
    runs = invent(HOLDS, HOLDS, HOLDS)
    runs = runs[runs["algorithm"].isin([*LIU.algorithms, "bssa:positions=real"])]
    assert readings.featured(runs).equals(runs)


def test_the_config_of_the_readings_holds_the_main_study_and_three_more():
    main, four = (prepare_study(name).cells for name in ("liu2024", "liu2024-readings"))
    assert [(cell.key, cell.runs) for cell in four[: len(main)]] == [(c.key, c.runs) for c in main]
    others = {
        (c.settings.scaling, c.algorithm.build().positions, c.algorithm.name, c.dataset.name)
        for c in four[len(main) :]
    }
    assert len(others) == 3 * 5 * 16 == len(four) - len(main)


@pytest.mark.parametrize("share", [0, 0.8])
def test_the_splits_share_of_the_variance(share):
    rng = np.random.default_rng(0)
    splits = rng.normal(0, share**0.5, (16, 1, 200))
    searches = rng.normal(np.c_[:5], (1 - share) ** 0.5, (16, 5, 200))
    shares = split_shares(study(splits + searches, runs=200))
    assert shares.mean() == pytest.approx(share, abs=0.02)
    assert split_shares(study(0.9)).empty
