"""The table that sets a paper's claims beside a study's figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from hbfs.analysis.metrics import ABSENT
from hbfs.analysis.statistics import LEVEL
from hbfs.papers.paper import Claim, Paper
from hbfs.papers.verdicts import MEASURES, RESAMPLES, Finding, Verdict
from hbfs.report.document import Cell, Table
from hbfs.report.prose import joined
from hbfs.report.sections.tables import estimate_cell, format_p, number_cell, p_cell

CLAIM_HEADER = ["Where", "Claim", "Paper"]
_TALLIED = {  # of one claim, and of several
    Verdict.REPRODUCED: ("is reproduced", "are reproduced"),
    Verdict.UNCONFIRMED: ("holds as far as it was tried", "hold as far as they were tried"),
    Verdict.DEPENDS: ("depends on the reading", "depend on the reading"),
    Verdict.INCONCLUSIVE: ("is inconclusive", "are inconclusive"),
    Verdict.NOT_REPRODUCED: ("is not reproduced", "are not reproduced"),
    Verdict.NO_TARGET: ("cannot be a target", "cannot be targets"),
    Verdict.MISSING_RUNS: ("lacks runs", "lack runs"),
    Verdict.OTHER_SETTINGS: ("was run under other settings", "were run under other settings"),
}
_INTERVALS = (
    f"The 95% interval comes from resampling each dataset's runs {RESAMPLES:,} times, all "
    "optimizers together. The published figures have noise of their own, which the paper does not "
    "give."
)
_COUNTS = "A dataset on which the best value is shared counts for each optimizer that shares it."
_TESTS = (
    f"A test is met if it is significant at {LEVEL}: for a pair, after Benjamini–Hochberg "
    "adjustment and with more wins than losses. Wins/ties/losses follow its raw p."
)
_STAND_INS = (
    "The datasets are stand-ins, so a verdict says whether the claim carries over to them, not "
    "whether it held on the paper's own."
)


def claims_table(
    paper: Paper, findings: Sequence[Finding], verdicts: Sequence[str], rule: str
) -> Table:
    """`verdicts` has the words for each finding, and `rule` says how they were reached."""
    reasons = list(paper.reasons)
    rows: list[list[Cell | str]] = [
        [
            *claim_cells(found.claim),
            _target(found.claim),
            figure_cell(found),
            f"{verdict} ({reasons.index(reason) + 1})"
            if (reason := found.claim.no_target)
            else str(verdict),
        ]
        for found, verdict in zip(findings, verdicts, strict=True)
    ]
    measures = {claim.measure for claim in paper.claims}
    notes = [
        f"{rule} {_INTERVALS}",
        *[_COUNTS] * ("best_on" in measures),
        *[_TESTS] * ("sign_test" in measures),
        *[_STAND_INS] * paper.stand_ins,
        *(f"({number}) {reason}" for number, reason in enumerate(paper.reasons.values(), 1)),
    ]
    header = [*CLAIM_HEADER, "Met by", "Ours [95%]", "Verdict"]
    return Table("claims", "The paper's claims and our figures", header, rows, notes=notes)


def overview(paper: Paper, runs: pd.DataFrame, verdicts: Sequence[Verdict]) -> str:
    """How many claims got each verdict, and why some got none."""
    counts = Counter(verdicts)
    tally = joined(
        f"{counts[verdict]} {words[counts[verdict] > 1]}"
        for verdict, words in _TALLIED.items()
        if counts[verdict]
    )
    text = f"Of the {len(verdicts)} claims in the paper's prose, {tally}."
    if counts[Verdict.OTHER_SETTINGS]:
        departures = joined(paper.departures(runs))
        text += f" A verdict needs the paper's settings; this study has {departures}."
    if counts[Verdict.MISSING_RUNS]:
        text += f" A verdict needs {paper.runs} runs of each optimizer and dataset in its claim."
    return text


def claim_cells(claim: Claim) -> list[Cell | str]:
    """Under the headings `CLAIM_HEADER`."""
    if claim.measure not in MEASURES:
        p = format_p(claim.published) if claim.about else f"< {claim.published}"
        return [claim.where, claim.says, p]
    suffix = {"%": " (points)" if claim.measure == "lead" else " (%)"}.get(claim.unit.unit, "")
    figure = number_cell(claim.published, claim.unit)
    return [claim.where, claim.says + suffix, replace(figure, text=f"{figure.value:g}")]


def figure_cell(finding: Finding) -> Cell:
    if not finding.ours:
        return Cell(ABSENT)
    if finding.claim.measure in MEASURES:
        return estimate_cell(finding.ours, finding.claim.unit)
    cell = p_cell(finding.ours.value)
    if not finding.tally:
        return cell
    tally = str(finding.tally)
    return replace(cell, text=f"{cell.text} ({tally})", details={"wins/ties/losses": tally})


def _target(claim: Claim) -> str:
    if claim.no_target:
        return ABSENT
    if claim.measure not in MEASURES:
        return "significance"
    low, high = (f"{claim.unit.shown(bound):g}" for bound in claim.bounds)
    if claim.about is not None:
        return f"{low} to {high}"
    return f"≥ {low}" if claim.at_least is not None else f"≤ {high}"
