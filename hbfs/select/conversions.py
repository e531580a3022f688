"""Values and messages, between hbfs's forms and those that scikit-learn's users expect."""

import re
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from hbfs.errors import HbfsError


def frame_array(frame: pd.DataFrame) -> Any:
    """Numbers if they can hold every value; gaps are NaN."""
    if all(isinstance(kind, np.dtype) for kind in frame.dtypes):
        array = frame.to_numpy(copy=True)
    else:
        numeric = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
        array = frame.to_numpy(dtype=float if numeric else object, na_value=np.nan)
    whole = [pd.api.types.is_integer_dtype(kind) for kind in frame.dtypes]
    if array.dtype.kind == "f" and (abs(array[:, whole]) >= 2**53).any():
        return frame.astype(object).to_numpy(na_value=np.nan)
    return array


def without_flags(text: str) -> str:
    """Advice names flags. Some are parameters here; a sentence about any other is left out."""
    text = re.sub(r"--(time|groups|task) (none|rows|regression|classification)", r'\1="\2"', text)
    text = re.sub(r"--(time|groups|as-is)\b", lambda flag: flag[1].replace("-", "_"), text)
    sentences = re.split(r"(?<=\.) (?=[A-Z])", text.replace(", or --keep if it is a feature", ""))
    return " ".join(sentence for sentence in sentences if " --" not in sentence) or text


def seed_of(random_state: Any) -> int:
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    raise HbfsError(f"random_state must be a seed or a NumPy generator, not {random_state!r}.")
