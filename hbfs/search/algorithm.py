"""An optimizer with its settings, in a form that can be stored and sent to a worker."""

from copy import deepcopy
from dataclasses import asdict, dataclass, field
from importlib import import_module
from typing import Any

from hbfs.search.optimizer import Optimizer

# Each name's class, in hbfs/search/optimizers/<name>.py.
BUILT_IN = {
    "hbcssdbo": "HBCSSDBO",
    "bdbo": "BDBO",
    "bssa": "BSSA",
    "bgwopso": "BGWOPSO",
    "bgsa": "BGSA",
    "bdto-gw": "BDTOGW",
    "bdto": "BDTO",
    "bgwo": "BGWO",
    "bgwo-ga": "BGWOGA",
    "bmgwo": "BMGWO",
    "bpso": "BPSO",
    "bsfs": "BSFS",
    "bwoa": "BWOA",
    "bmvo": "BMVO",
    "bsbo": "BSBO",
    "bfa": "BFA",
    "bga": "BGA",
    "bhho": "BHHO",
    "bsma": "BSMA",
    "beo": "BEO",
    "bmpa": "BMPA",
    "bsca": "BSCA",
    "bde": "BDE",
    "babc": "BABC",
    "cso": "CSO",
    "nsga2": "NSGA2",
    "sparseea": "SparseEA",
    "random": "RandomSearch",
    "forward": "Forward",
    "filter": "Filter",
    "mrmr": "MRMR",
    "relieff": "ReliefF",
    "lasso": "Lasso",
    "all": "AllFeatures",
    "exhaustive": "Exhaustive",
    "auto": "Auto",
    "portfolio": "Portfolio",
}
# The abbreviations of the continuous methods, and other usual spellings.
ALIASES = {
    name[1:]: name for name in BUILT_IN if name.startswith("b") and BUILT_IN[name].isupper()
} | {"bcso": "cso"}


@dataclass(frozen=True)
class Algorithm:
    name: str  # shared by an optimizer's variants, so they draw the same random numbers
    label: str  # unique in a study
    title: str  # for tables
    parameters: dict[str, Any] = field(default_factory=dict)  # those that differ from the defaults
    overrides: dict[str, Any] = field(default_factory=dict)  # the fitness's k and alpha
    reconstruction: bool = False
    digest: str = ""  # of the code outside hbfs that decides its runs
    source: dict[str, Any] = field(default_factory=dict, repr=False)  # that code, or where it is
    revision: int = 1  # of the code inside hbfs
    defaults: dict[str, Any] | None = None  # the other parameters; format 1 stored none
    # A class given from Python is itself used in that process; elsewhere `source` stands for it.
    live: type[Optimizer] | None = field(default=None, repr=False, compare=False)

    def __hash__(self) -> int:
        return hash((self.label, self.digest))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"live": None}

    @property
    def identity(self) -> list[Any]:
        """All of it that decides a run."""
        return [self.name, self.parameters, self.overrides, self.digest, self.revision]

    def optimizer_class(self) -> type[Optimizer]:
        """This runs a plug-in's code; making, storing and reading an Algorithm does not."""
        if self.live:
            return self.live
        if not self.source:
            module = import_module(f"hbfs.search.optimizers.{self.name.replace('-', '_')}")
            return getattr(module, BUILT_IN[self.name])
        return import_module(f"hbfs.search.{_LOADERS[self.source['kind']]}").load(self)

    def build(self) -> Optimizer:
        return self.optimizer_class()(**deepcopy(self.parameters))

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "live"}


# For each kind of source, the module whose `load(algorithm)` gives the class.
_LOADERS = {
    "file": "plugins.files",
    "package": "plugins.packages",
    "object": "plugins.classes",
    "selector": "plugins.selectors",
    "library": "adapters",
}
