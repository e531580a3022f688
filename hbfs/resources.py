"""Where the package's own files are, and checksums of source code."""

from functools import cache
from hashlib import sha256
from pathlib import Path

PACKAGE = Path(__file__).parent


def bundled(folder: str) -> Path:
    """`configs` or `datasets`: inside the package in a wheel, beside it in a checkout."""
    inside = PACKAGE / folder
    return inside if inside.is_dir() else PACKAGE.parent / folder


@cache
def source_digest(*patterns: str) -> str:
    """A checksum of the package's files that match the glob patterns, whatever their newlines."""
    files = sorted(
        (path.relative_to(PACKAGE).as_posix(), path.read_text(encoding="utf-8"))
        for pattern in patterns
        for path in PACKAGE.glob(pattern)
    )
    return digest_of(files)


def digest_of(content: object) -> str:
    return sha256(repr(content).encode()).hexdigest()[:16]
