"""`asu:NAME`: the gene, image and text sets of Arizona State University's scikit-feature."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hbfs.data.remote.cache import TIMEOUT, cache_folder
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.resources import bundled

_COMMIT = "48cffad4e88ff4b9d2f1c7baffb314d1b3303792"
_FOLDER_URL = f"https://raw.githubusercontent.com/jundongl/scikit-feature/{_COMMIT}/skfeature/data"


class AsuSet(NamedTuple):
    name: str
    rows: int
    features: int
    classes: int
    sha256: str


@cache
def asu_sets() -> dict[str, AsuSet]:
    text = (bundled("datasets") / "asu.toml").read_text(encoding="utf-8")
    return {name: AsuSet(name, **facts) for name, facts in tomllib.loads(text).items()}


def asu_set(typed: str) -> AsuSet:
    respelled = {name.replace("-", "_"): name for name in asu_sets()}  # as papers print them
    return asu_sets()[match_name(typed, asu_sets(), "ASU dataset", respelled)]


def asu_file(typed: str) -> Path:
    """The set's file in the cache, which is fetched if it is not there with its checksum."""
    import pooch
    import requests

    found = asu_set(typed)
    path = cache_folder() / f"{found.name}.mat"
    url = f"{_FOLDER_URL}/{path.name}"
    try:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT)
        pooch.retrieve(url, found.sha256, path.name, path.parent, downloader=downloader)
    except requests.RequestException as error:
        state = f"{path} does not match its checksum" if path.exists() else "It is not cached"
        cause = error.response.status_code if error.response is not None else type(error).__name__
        raise HbfsError(
            f"{state}, and {url} cannot be fetched ({cause}). Check the connection, or put that "
            f"file in {path.parent}; HBFS_CACHE names another folder."
        ) from None
    except OSError as error:
        raise HbfsError(
            f"It cannot be kept in {path.parent} ({error}). HBFS_CACHE names another folder."
        ) from None
    except ValueError:
        raise HbfsError(f"What {url} sent does not match its checksum, and was not kept.") from None
    return path
