"""Every setting, declared once. Flags, config keys, keywords and stored columns derive from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.spec.description import describe
from hbfs.spec.estimators import checked_estimator
from hbfs.spec.objects import unpacked
from hbfs.spec.scorings import checked_scoring
from hbfs.spec.values import Reader, as_list, choice, positive, text, whole

if TYPE_CHECKING:
    from hbfs.data.dataset import Dataset

SCALINGS = ("none", "minmax", "standard")
DISTANCES = ("euclidean", "manhattan")
FILTERS = ("information", "anova", "mrmr", "relieff", "interactions")
MOST_AGENTS = 100_000


class Option(NamedTuple):
    read: Reader
    metavar: str
    help: str
    default: Any = None
    commands: tuple[str, ...] = ("run", "select")
    effort: bool = False  # it changes how long a search goes on, and no subset's fitness


def setting(default: Any, read: Reader, metavar: str, help: str, **traits: Any) -> Any:
    option = Option(read, metavar, help, default, **traits)
    return field(default=default, metadata={"option": option})


def prefilter_parts(prefilter: str) -> tuple[str, int]:
    """The filter's name and its number of features, from the checked setting."""
    name, _, count = prefilter.partition(":")
    return name, int(count)


def _prefilter(key: str, value: Any) -> str:
    name, colon, count = text(key, value).partition(":")
    if not colon:
        raise HbfsError(f"Write {key} as FILTER:N, as in relieff:100, not {value!r}.")
    aliases = {"filter": "information", "mi": "information", "f": "anova", "relief": "relieff"}
    return f"{match_name(name, FILTERS, 'filter', aliases)}:{whole(1)(f'The N of {key}', count)}"


@dataclass(frozen=True)
class Settings:
    """The defaults are Liu & Ren 2024's. None leaves a value to the data, or sets no limit."""

    seed: int = setting(0, whole(0), "N", "Decides the splits and the searches.")
    agents: int = setting(30, whole(1, MOST_AGENTS), "N", "Size of a swarm.", effort=True)
    iterations: int = setting(
        100, whole(1), "N", "Length of the search.", effort=True, commands=("run",)
    )
    max_evaluations: int | None = setting(
        None, whole(1), "N", "The budget of each search, in subsets.", effort=True
    )
    scaling: str | None = setting(
        None, choice(SCALINGS), "NAME", "none, minmax (the default for files) or standard."
    )
    alpha: float = setting(0.99, positive(1), "X", "Weight of the error in the fitness.")
    k: int = setting(5, whole(1), "N", "The neighbours of knn.")
    distance: str = setting(
        "euclidean", choice(DISTANCES), "NAME", "The distance of knn: euclidean or manhattan."
    )
    max_levels: int = setting(1024, whole(1), "N", "The most levels of a category that count.")
    estimator: Any = setting(
        None,
        lambda key, value: checked_estimator(value),
        "NAME",
        "The model: knn, linear, additive, svm and others, or a scikit-learn class: 'SVC(C=10)'.",
    )
    scoring: Any = setting(
        None,
        lambda key, value: checked_scoring(value),
        "NAME",
        "The measure that is searched for: any scikit-learn scorer.",
    )
    class_weight: str | None = setting(
        None,
        choice(("balanced", "none")),
        "NAME",
        "balanced: a named model weighs all classes alike; the portfolio's default. Or none.",
        commands=("select",),
    )
    min_features: int | None = setting(None, whole(1), "N", "Select at least N features.")
    max_features: int | None = setting(None, whole(1), "N", "Select at most N features.")
    prefilter: str | None = setting(
        None, _prefilter, "FILTER:N", f"Search only the N best by {', '.join(FILTERS)}."
    )
    keep: tuple[Any, ...] = setting(
        (),
        lambda key, value: tuple(as_list(value)),
        "COLS",
        "Always select these columns.",
        commands=("select",),
    )
    tolerance: float | None = setting(
        None,
        positive(or_zero=True),
        "LOSS",
        "Select the smallest subset whose search score is within this of the best, as in 0.01.",
        commands=("select",),
    )
    time_limit: float | None = setting(
        None,
        positive(),
        "SECONDS",
        "Cut the searches short, to end in about this time.",
        effort=True,
        commands=("select",),
    )

    def for_dataset(self, dataset: "Dataset") -> "Settings":
        """Spelt one way, so that a default and the same value typed out are one setting."""
        return replace(
            self,
            iterations=0 if self.max_evaluations else self.iterations,
            scaling=self.scaling or dataset.scaling,
            estimator="knn" if self.estimator is None else self.estimator,
            scoring=self.scoring or ("r2" if dataset.regression else "accuracy"),
        )

    def unpacked(self) -> "Settings":
        """With the objects that a study keeps packed; this runs their code."""
        return replace(self, **{name: unpacked(value) for name, value in vars(self).items()})

    @property
    def changes(self) -> dict[str, Any]:
        """Those that differ from their defaults, so that a new setting leaves old keys alone."""
        return {
            name: value for name, value in vars(self).items() if value != SETTINGS[name].default
        }

    @property
    def label(self) -> str:
        """Different for any two settings."""
        effort = (
            f"{self.agents} agents, {self.max_evaluations} evaluations"
            if self.max_evaluations
            else f"{self.agents} agents × {self.iterations} iterations"
        )
        others = [
            f"{name} {describe(value)}"
            for name, value in self.changes.items()
            if not SETTINGS[name].effort and name not in ("scaling", "seed")
            if (name, value) not in (("estimator", "knn"), ("scoring", "accuracy"))
        ]
        return ", ".join([effort, f"scaling {self.scaling}", f"seed {self.seed}", *others])


SETTINGS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Settings)}
JUDGE = Option(
    SETTINGS["estimator"].read, "A[,B]", "Further models that score each subset on held-out rows."
)


def settings_of(command: str) -> dict[str, Option]:
    return {name: option for name, option in SETTINGS.items() if command in option.commands}


def read_keys(given: Mapping[str, Any], readers: Mapping[str, Reader]) -> dict[str, Any]:
    """Checked, and under their proper names. None means that a key is not given."""
    aliases = {name.replace("_", "-"): name for name in readers}
    aliases |= {short: name for short, name in _SYNONYMS.items() if name in readers}
    options: dict[str, Any] = {}
    for typed, value in given.items():
        key = match_name(typed, readers, "key", aliases)
        if key in options:
            raise HbfsError(f"{key} is set twice.")
        if value is not None:
            options[key] = readers[key](key, value)
    return options


_SYNONYMS = {
    "algo": "algorithms",
    "algorithm": "algorithms",
    "dataset": "datasets",
    "protocol": "protocols",
}
