"""Classes and objects handed over from Python, in a form that a study can store."""

import base64
import io
import pickle
import sys
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from hbfs.errors import HbfsError
from hbfs.spec.fingerprints import users_modules

_PYTHON = "{}.{}".format(*sys.version_info)


@dataclass(frozen=True)
class Packed:
    """An object that no name can rebuild. Only `unpack` runs its code."""

    name: str
    python: str = field(compare=False)
    pickle: str = field(compare=False, repr=False)

    def __str__(self) -> str:
        return self.name

    def unpack(self) -> Any:
        if self.python != _PYTHON:
            raise HbfsError(
                f"{self.name} was made in Python {self.python}, and needs that version."
            )
        return _unpickled(self.pickle)


def unpacked(value: Any) -> Any:
    return value.unpack() if isinstance(value, Packed) else value


def pack(name: str, thing: Any) -> Packed:
    """As it is in memory now, with all that it uses of the user's own modules."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, thing: Any) -> Any:
            reduced = super().reducer_override(thing)
            if isinstance(thing, type) and isinstance(reduced, tuple) and len(reduced) == 6:
                # cloudpickle tags a class so that loading it here would overwrite the original.
                make, (*arguments, _tag, extra), *state = reduced
                return make, (*arguments, None, extra), *state
            return reduced

    modules = users_modules(thing) - cloudpickle.list_registry_pickle_by_value()
    for module in modules:
        cloudpickle.register_pickle_by_value(sys.modules[module])
    try:
        Pickler(pickled := io.BytesIO()).dump(thing)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(sys.modules[module])
    return Packed(name, _PYTHON, base64.b64encode(pickled.getvalue()).decode())


@cache
def _unpickled(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))
