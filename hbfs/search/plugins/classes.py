"""Classes handed over from Python: a script's, a notebook's or a module's own."""

from hbfs.search.algorithm import BUILT_IN, Algorithm
from hbfs.search.optimizer import Optimizer
from hbfs.search.plugins import plugin_errors
from hbfs.spec.fingerprints import fingerprint
from hbfs.spec.objects import Packed, pack


def capture(cls: type[Optimizer]) -> Algorithm:
    name = f"python:{cls.__name__}" if cls.__name__.casefold() in BUILT_IN else cls.__name__
    with plugin_errors(f"{cls.__name__} cannot be sent to workers"):
        digest, packed = fingerprint(cls), pack(name, cls)
    source = {"kind": "object", "python": packed.python, "pickle": packed.pickle}
    return Algorithm(name, name, "", digest=digest, source=source, live=cls)


def load(algorithm: Algorithm) -> type[Optimizer]:
    with plugin_errors(f"Cannot load {algorithm.name}"):
        source = algorithm.source
        return Packed(algorithm.name, source["python"], source["pickle"]).unpack()
