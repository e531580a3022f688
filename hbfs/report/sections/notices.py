"""What qualifies a whole report: unfinished runs, notes on the data, and warnings."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hbfs.messages import counted
from hbfs.report.document import Block, Cell, Section, Table
from hbfs.report.prose import joined
from hbfs.report.sections.group import Group
from hbfs.study.results import Study

_MOST_GAPS_LISTED = 40


def study_warnings(whole: Study, study: Study, groups: Sequence[Group]) -> Iterator[str]:
    """What a reader of the conclusion alone must know."""
    if study.failures or study.missing:
        yield "The study is incomplete, so these figures may change."
    if leaky := [name for name, notes in study.notes.items() if "Possible leak" in str(notes)]:
        yield f"A possible leak in {joined(leaky)} may inflate every score: see “About the data”."
    for label in dict.fromkeys(g.number for g in groups if ", scorer " in g.setting):
        which = f"setting {label}" if label else "this setting"
        yield (
            f"The runs of {which} were scored or split by other code than the study's other runs, "
            "so they are never compared with those. Run all the algorithms again to compare them."
        )
    shown, stored = (
        [part.runs[key].nunique() for key in ("algorithm", "dataset")] for part in (study, whole)
    )
    if shown != stored:
        yield (
            f"This report shows {shown[0]} of the study's {counted(stored[0], 'algorithm')} and "
            f"{shown[1]} of its {counted(stored[1], 'dataset')}; its tests do not allow for that "
            "choice."
        )


def data_sections(study: Study) -> list[Section]:
    lines: list[Block] = [
        f"{name}: {note}" for name, notes in study.notes.items() for note in notes
    ]
    return [Section("About the data", lines)] if lines else []


def unfinished_sections(study: Study) -> list[Section]:
    keys = ("algorithm", "dataset", "protocol", "setting")
    failed, missing = (
        Counter(tuple(run[key] for key in keys) for run in absent)
        for absent in (study.failures, study.missing)
    )
    if not failed and not missing:
        return []
    total = len(study.runs) + failed.total() + missing.total()
    blocks: list[Block] = [
        f"Warning: this study is incomplete. Of its {counted(total, 'run')}, {failed.total():,} "
        f"failed and {missing.total():,} are missing. Repeat its hbfs run command to finish it."
    ]
    errors = {
        tuple(run[key] for key in keys): run["error"].strip().rpartition("\n")[2]
        for run in study.failures
    }
    places = list(failed + missing)
    rows: list[list[Cell | str]] = [
        [
            *place[:3],
            *(Cell(str(tally[place]), tally[place]) for tally in (failed, missing)),
            errors.get(place, ""),
        ]
        for place in places[:_MOST_GAPS_LISTED]
    ]
    header = ["Algorithm", "Dataset", "Protocol", "Failed", "Missing", "Last error"]
    notes = [f"{len(places) - len(rows):,} more are not listed."] * (len(places) > len(rows))
    blocks.append(Table("unfinished", "Unfinished runs", header, rows, notes=notes))
    return [Section("Unfinished runs", blocks)]
