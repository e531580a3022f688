"""Sections that are built once for each setting and protocol of a study."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from hbfs.report.document import Block, Figure, Section, Table


def in_parts(
    parts: Sequence[tuple[str, pd.DataFrame]], build: Callable[[pd.DataFrame], list[Section]]
) -> list[Section]:
    """The sections of each labelled part of a study, with titles and file names kept apart."""
    sections = []
    for number, (label, runs) in enumerate(parts, 1):
        for section in build(runs):
            blocks: list[Block] = [
                replace(block, name=f"{block.name}-part{number}")
                if number > 1 and isinstance(block, Table | Figure)
                else block
                for block in section.blocks
            ]
            title = f"{section.title} ({label})" if len(parts) > 1 else section.title
            sections.append(replace(section, title=title, blocks=blocks))
    return sections


def labelled_parts(runs: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """The runs of each setting and protocol, labelled by whichever of the two differ."""
    keys = [key for key in ("protocol", "setting") if runs[key].nunique() > 1] or ["protocol"]
    return [(", ".join(key), part) for key, part in runs.groupby(keys, sort=False)]
