"""Variants against their own optimizer: HBCSSDBO's ingredients, and the uncertain readings."""

from collections.abc import Sequence

import pandas as pd

from hbfs.analysis.contrast import contrast, holm_adjusted
from hbfs.analysis.metrics import SIZE
from hbfs.papers.audit.entrants import Entrants
from hbfs.papers.audit.quality import FINE_FITNESS
from hbfs.report.document import Block, Cell, Section
from hbfs.report.sections.differences import INTERVALS, STARS, difference_label, starred_cell
from hbfs.report.sections.tables import count_cell

_INGREDIENTS = ("chaos", "salp_chain", "mutation")


def sections(entrants: Entrants) -> list[Section]:
    ablations = [label for label in entrants.variants if _is_ablation(entrants, label)]
    readings = [label for label in entrants.variants if label not in ablations]
    # BDBO is HBCSSDBO with all three ingredients off.
    whole = ["bdbo"] if ablations and "bdbo" in entrants.main else []
    ablated = _tables(
        entrants,
        dict.fromkeys([*ablations, *whole], "hbcssdbo"),
        "ablations",
        "Each ablation minus the whole HBCSSDBO",
        [
            "An ingredient helps if fitness rises without it."
            + " BDBO lacks all three." * bool(whole)
        ],
    )
    varied = _tables(
        entrants,
        {label: entrants.algorithms.loc[label, "base"] for label in readings},
        "readings",
        "Each other reading minus hbfs's default for that optimizer",
        ["A fitness below zero means that the other reading searches better."],
    )
    return [
        Section(
            "HBCSSDBO's three ingredients",
            ablated or ["Left out: it needs hbcssdbo, whole and with an ingredient switched off."],
        ),
        Section(
            "How much the uncertain readings matter",
            varied or ["Left out: it needs an optimizer both plain and with another reading."],
        ),
    ]


def _is_ablation(entrants: Entrants, label: str) -> bool:
    base, changed = entrants.algorithms.loc[label, ["base", "parameters"]]
    return base == "hbcssdbo" and bool(changed) and set(changed) <= set(_INGREDIENTS)


def _tables(
    entrants: Entrants, originals: dict[str, str], name: str, title: str, notes: Sequence[str]
) -> list[Block]:
    blocks: list[Block] = []
    for protocol in entrants.searches:
        searches = entrants.under(protocol, [*originals, *originals.values()])
        labels = [
            label for label, original in originals.items() if {label, original} <= set(searches)
        ]
        varied = [searches[label]["dataset"] for label in labels if label in entrants.variants]
        if not varied:
            continue
        # BDBO may have run on more datasets than the variants that it stands beside.
        datasets = pd.concat(varied).unique()
        pairs = {
            label: (own[own["dataset"].isin(datasets)], searches[originals[label]])
            for label, own in entrants.under(protocol, labels).items()
        }
        holds_out = protocol in entrants.heldout_protocols
        score = entrants.heldout_score if holds_out else entrants.search_score
        columns = {
            metric: holm_adjusted({label: contrast(*pair, metric) for label, pair in pairs.items()})
            for metric in (FINE_FITNESS, score, SIZE)
        }
        rows: dict[str, list[Cell | str]] = {
            label: [
                count_cell(pair.datasets),
                *(starred_cell(column.get(label), metric) for metric, column in columns.items()),
            ]
            for label, pair in columns[SIZE].items()
        }
        header = ["Datasets", *map(difference_label, columns)]
        heading = f"{title}, under {protocol}"
        blocks += entrants.table(
            f"{name}-{protocol}", heading, header, rows, [*notes, INTERVALS, STARS]
        )
    return blocks
