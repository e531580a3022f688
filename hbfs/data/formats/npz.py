"""NumPy's .npz and .npy, and SciPy's sparse .npz."""

import io
from typing import Any

import numpy as np
import scipy.sparse

from hbfs.data.formats.variables import variables_table
from hbfs.data.options import ReadOptions
from hbfs.data.table import Table
from hbfs.errors import HbfsError


def read_numpy(content: bytes, options: ReadOptions) -> Table:
    try:
        stored = np.load(io.BytesIO(content), allow_pickle=False)
        variables: dict[str, Any]
        if isinstance(stored, np.ndarray):
            variables = {"array": stored}
        elif {"format", "shape", "data"} <= set(stored):
            variables = {"X": scipy.sparse.load_npz(io.BytesIO(content))}
        else:
            variables = dict(stored)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise HbfsError(
            "It holds Python objects, and loading those can run any code. Save numbers with "
            "astype(float) and labels with astype(str)."
        ) from None
    return variables_table(variables.items(), "a NumPy file", options)
