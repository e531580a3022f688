"""What of the paper reproduces under every reading: the report's opening, and its claims."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hbfs.analysis.metrics import ABSENT, SEARCH_ACCURACY, SIZE
from hbfs.analysis.statistics import Estimate
from hbfs.analysis.summary import by_dataset, common_datasets, paired
from hbfs.papers.claims_table import CLAIM_HEADER, claim_cells, claims_table, figure_cell, overview
from hbfs.papers.liu2024.readings import (
    JUDGED,
    READINGS,
    SHIPPED,
    Reading,
    Readings,
    combined,
    deciding,
)
from hbfs.papers.verdicts import Finding, Verdict
from hbfs.report.document import Block, Cell, Section, Table
from hbfs.report.prose import joined
from hbfs.report.sections.tables import best_cells, count_cell, number_cell, titles

_COMMAND = "hbfs run --config liu2024-readings"
_OPEN = (
    "The paper does not say whether features are scaled (unscaled or min-max), nor whether a "
    "position is replaced by its bits or stays real. That makes four readings, and a claim is "
    "reproduced only if it holds under all four."
)
_INFERRED = (
    "Inferred, since the paper's prose does not give them: three of the 16 datasets (HeartEW, "
    "IonosphereEW and Lymphography); the three groups of dimensions; the comparators' rules and "
    "constants, taken from their own sources; clipping at the bounds; and what HBCSSDBO's "
    "mutation inverts. With real positions, BGWOPSO is its continuous parent."
)
_RULE = (
    "Under one reading, a claim holds if our value as printed meets it, is open if only part of "
    "our interval does, and otherwise fails. It is reproduced if it holds under all four readings, "
    "depends on scaling or positions if it holds under some, is not reproduced if it fails under "
    "each, and is otherwise inconclusive."
)
_OUTCOMES = dict(zip(JUDGED, ("holds", "open", "fails"), strict=True))
_Row = dict[Reading, Finding]


def result_section(readings: Readings, splits: Sequence[str]) -> Section:
    rows, main = readings.findings, readings.main
    tally = overview(readings.paper, readings.runs[main], [combined(row) for row in rows])
    blocks: list[Block] = [" ".join([tally, *_leads(rows)]), f"{_OPEN} {_source(readings)}"]
    blocks += _readings_table(readings)
    if depending := [row for row in rows if combined(row) == Verdict.DEPENDS]:
        blocks.append(_outcomes(depending, "claims-depending", "Claims that depend on the reading"))
    return Section("Conclusion", [*blocks, _INFERRED, *splits])


def claims_sections(readings: Readings) -> list[Section]:
    rows, main = readings.findings, readings.main
    rule = f"Ours is the figure under the reading ({main}), among the paper's five. {_RULE}"
    table = claims_table(readings.paper, [row[main] for row in rows], [*map(_words, rows)], rule)
    sections = [Section("Claims", [table])]
    if len(readings.runs) > 1:
        title = "Claims under each reading"
        targets = [row for row in rows if not row[main].claim.no_target]
        sections.append(Section(title, [_outcomes(targets, "claims-readings", title)], True))
    return sections


def _words(row: _Row) -> str:
    verdict = combined(row)
    if verdict == Verdict.DEPENDS:
        return f"depends on {joined(deciding(row))}"
    if verdict == Verdict.UNCONFIRMED:
        count = sum(found.verdict in JUDGED for found in row.values())
        return f"holds under the {count} of {len(READINGS)} readings tried"
    return str(verdict)


def _leads(rows: Sequence[_Row]) -> list[str]:
    """The paper's point is that its method is the more accurate."""
    leads = [
        outcomes
        for row in rows
        if next(iter(row.values())).claim.measure in ("lead", "sign_test")
        if (outcomes := [found.verdict for found in row.values() if found.verdict in JUDGED])
    ]
    if not leads:
        return []
    held = sum(Verdict.REPRODUCED in outcomes for outcomes in leads)
    return [
        f"Of the {len(leads)} judged claims that HBCSSDBO beats a named rival in accuracy, by a "
        f"margin or by a test, {held or 'none'} {'hold' if held > 1 else 'holds'} under any "
        "reading here."
    ]


def _source(readings: Readings) -> str:
    text = f"The numbered tables and figures are those of the reading ({readings.main})."
    if readings.shipped:
        return (
            f"{text} This study holds only that one. The other three are read from {SHIPPED}, "
            f"which matches it run for run; {_COMMAND} computes them anew."
        )
    if absent := [f"({reading})" for reading in READINGS if reading not in readings.runs]:
        return (
            f"{text} This study lacks the reading{'s' * (len(absent) > 1)} {joined(absent)}, so "
            f"it calls no claim reproduced; {_COMMAND} computes all four."
        )
    return text


def _readings_table(readings: Readings) -> list[Block]:
    paper, names = readings.paper, titles(readings.runs[readings.main])
    labels = [label for label in paper.algorithms if label in names]
    if len(readings.runs) == 1 or paper.proposed not in labels:
        return []
    rows: list[list[Cell | str]] = []
    for reading, runs in readings.runs.items():
        own = common_datasets(paired(runs[runs["algorithm"].isin(labels)]))
        accuracy, size = (
            by_dataset(own, metric).mean().reindex(labels) for metric in (SEARCH_ACCURACY, SIZE)
        )
        outcomes = Counter(row[reading].verdict for row in readings.findings)
        rows.append(
            [
                str(reading),
                count_cell(own["dataset"].nunique()),
                *best_cells(accuracy, SEARCH_ACCURACY),
                number_cell(size[paper.proposed], SIZE),
                *(count_cell(outcomes[verdict]) for verdict in _OUTCOMES),
            ]
        )
    header = ["Reading", "Datasets", *(names[label] for label in labels)]
    header += [f"{names[paper.proposed]}'s size", "Claims that hold", "Open", "Fail"]
    title = "Mean search accuracy (%) and the claims, under each reading"
    return [Table("readings", title, header, rows)]


def _outcomes(rows: Sequence[_Row], name: str, title: str) -> Table:
    cells: list[list[Cell | str]] = [
        [*claim_cells(next(iter(row.values())).claim), *map(_outcome, row.values()), _words(row)]
        for row in rows
    ]
    header = [*CLAIM_HEADER, *(str(reading).capitalize() for reading in rows[0]), "Verdict"]
    note = "Open means that our value misses the claim, but part of its 95% interval meets it."
    return Table(name, title, header, cells, notes=[note])


def _outcome(found: Finding) -> Cell:
    if not found.ours or found.verdict not in JUDGED:
        return Cell(ABSENT)
    cell = figure_cell(replace(found, ours=Estimate(found.ours.value, None, None)))
    word = _OUTCOMES[found.verdict]
    return replace(cell, text=f"{cell.text} {word}", details={**cell.details, "outcome": word})
