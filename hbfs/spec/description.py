"""Estimators and scorers as text, for labels and for a run's key."""

import inspect
import sys
from functools import partial
from typing import Any

from hbfs.spec.fingerprints import fingerprint, is_users_module
from hbfs.spec.objects import Packed


def describe(value: Any) -> str:
    """Text that is equal, in any process, for equal estimators or scorers, and else differs."""
    if isinstance(value, str | Packed):
        return str(value)
    return _spell(value, ())


def _spell(value: Any, within: tuple[int, ...]) -> str:
    import numpy as np

    if id(value) in within:
        return "..."
    spell = partial(_spell, within=(*within, id(value)))
    if isinstance(value, np.ndarray | np.generic):
        return spell(value.tolist())
    if isinstance(value, np.random.RandomState):
        return f"RandomState#{fingerprint(value.get_state())[:8]}"
    if isinstance(value, dict):
        return "{" + ", ".join(sorted(f"{spell(k)}: {spell(v)}" for k, v in value.items())) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(spell, value))) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(spell, value)) + "]"
    if isinstance(value, partial):
        return f"partial{spell([value.func, value.args, value.keywords])}"
    if isinstance(value, np.ufunc):
        return value.__name__
    if inspect.isroutine(value) or isinstance(value, type):
        # The user's own code may change under the same name.
        own = is_users_module(sys.modules.get(getattr(value, "__module__", "")))
        return str(value.__name__) + (f"#{fingerprint(value)[:8]}" if own else "")
    if hasattr(value, "get_params"):
        signature = inspect.signature(type(value)).parameters
        changed = {
            name: spell(item)
            for name, item in value.get_params(deep=False).items()
            if name not in signature or spell(item) != spell(signature[name].default)
        }
        return spell_call(spell(type(value)), changed)
    if hasattr(value, "__dict__") and not inspect.ismodule(value):
        return spell_call(
            spell(type(value)), {name: spell(item) for name, item in vars(value).items()}
        )
    return repr(value)


def spell_call(name: str, arguments: dict[str, str]) -> str:
    return f"{name}({', '.join(f'{key}={arguments[key]}' for key in sorted(arguments))})"
