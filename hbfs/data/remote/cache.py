"""What every download shares."""

import os
from pathlib import Path

TIMEOUT = 20.0  # seconds of silence from a server


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hbfs"
    return Path(os.environ.get("HBFS_CACHE") or usual).expanduser()
