"""The table that sets a paper's claims beside a study's figures."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from hbfs.analysis.metrics import ABSENT, Metric
from hbfs.analysis.statistics import LEVEL
from hbfs.papers.verdicts import MEASURES, RESAMPLES, Claim, Finding, Paper, Verdict, judge
from hbfs.report.document import Cell, Section, Table
from hbfs.report.sections.tables import estimate_cell, format_p, number_cell, p_cell

_RULE = (
    "A claim is reproduced if our value as printed meets it, inconclusive if only part of our "
    "interval does, and otherwise not reproduced. The 95% interval comes from resampling each "
    f"dataset's runs {RESAMPLES:,} times, all optimizers together. The published figures have "
    "noise of their own, which the paper does not give."
)
_COUNTS = "A dataset on which the best value is shared counts for each optimizer that shares it."
_TESTS = (
    f"A test is reproduced if it is significant at {LEVEL}: for a pair, after Benjamini–Hochberg "
    "adjustment and with more wins than losses. Wins/ties/losses follow its raw p."
)
_STAND_INS = (
    "The datasets are stand-ins, so a verdict says whether the claim carries over to them, not "
    "whether it held on the paper's own."
)


def claims_section(paper: Paper, runs: pd.DataFrame) -> Section:
    findings = judge(paper, runs)
    reasons = list(paper.reasons)
    rows = [_row(finding, reasons) for finding in findings]
    measures = {claim.measure for claim in paper.claims}
    notes = [
        _RULE,
        *[_COUNTS] * ("best_on" in measures),
        *[_TESTS] * ("sign_test" in measures),
        *[_STAND_INS] * paper.stand_ins,
        *(f"({number}) {reason}" for number, reason in enumerate(paper.reasons.values(), 1)),
    ]
    header = ["Where", "Claim", "Paper", "Met by", "Ours [95%]", "Verdict"]
    table = Table("claims", "The paper's claims and our figures", header, rows, notes=notes)
    return Section("Claims", [_overview(paper, runs, findings), table])


def _overview(paper: Paper, runs: pd.DataFrame, findings: list[Finding]) -> str:
    counts = Counter(finding.verdict for finding in findings)
    tally = ", ".join(
        f"{counts[verdict]} {'without a verdict' if verdict.startswith('none') else verdict}"
        for verdict in Verdict
        if counts[verdict]
    )
    text = (
        f"The prose makes {len(findings)} claims, nearly all about {paper.proposed}. They are "
        f"judged among the paper's own {len(paper.algorithms)} optimizers, as hbfs reads them: "
        f"{tally}."
    )
    if departures := paper.departures(runs):
        return f"{text} Verdicts need the paper's settings; this study has {', '.join(departures)}."
    if counts[Verdict.MISSING_RUNS]:
        text += f" A verdict needs {paper.runs} runs of each optimizer and dataset in its claim."
    return text


def _row(finding: Finding, reasons: list[str]) -> list[Cell | str]:
    claim, ours = finding.claim, finding.ours
    verdict = str(finding.verdict)
    if claim.no_target:
        verdict += f" ({reasons.index(claim.no_target) + 1})"
    if claim.measure not in MEASURES:
        published = format_p(claim.published) if claim.about else f"< {claim.published}"
        cell = p_cell(ours.value) if ours else Cell(ABSENT)
        if finding.tally:
            tally = str(finding.tally)
            cell = replace(cell, text=f"{cell.text} ({tally})", details={"wins/ties/losses": tally})
        return [claim.where, claim.says, published, "significance", cell, verdict]
    unit = claim.unit
    suffix = {"%": " (points)" if claim.measure == "lead" else " (%)"}.get(unit.unit, "")
    figure = number_cell(claim.published, unit)
    return [
        claim.where,
        claim.says + suffix,
        replace(figure, text=f"{figure.value:g}"),
        ABSENT if claim.no_target else _target(claim, unit),
        estimate_cell(ours, unit) if ours else Cell(ABSENT),
        verdict,
    ]


def _target(claim: Claim, unit: Metric) -> str:
    low, high = (f"{unit.shown(bound):g}" for bound in claim.bounds)
    if claim.about is not None:
        return f"{low} to {high}"
    return f"≥ {low}" if claim.at_least is not None else f"≤ {high}"
