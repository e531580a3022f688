"""The settings that runs must share to be compared."""

from dataclasses import dataclass, fields, replace
from typing import Any

from hbfs.data.dataset import Dataset
from hbfs.scoring.model import Model
from hbfs.search.trial import SearchSettings


@dataclass(frozen=True)
class Settings:
    """The defaults are P1's."""

    seed: int = 0
    agents: int = 30
    iterations: int = 100
    max_evaluations: int | None = None  # overrides `iterations`
    scaling: str | None = None
    alpha: float = 0.99
    k: int = 5
    estimator: str | None = None
    scoring: str | None = None
    max_features: int | None = None

    def for_dataset(self, dataset: Dataset) -> "Settings":
        """Spelt one way, so that a default and the same value typed out are one setting."""
        return replace(
            self,
            iterations=0 if self.max_evaluations else self.iterations,
            scaling=self.scaling or dataset.scaling,
            scoring=self.scoring or ("r2" if dataset.regression else "accuracy"),
        )

    def varied(self, overrides: dict[str, Any]) -> "Settings":
        """With the k and α of an algorithm's variant."""
        return replace(self, **overrides)

    @property
    def search(self) -> SearchSettings:
        model = Model(self.estimator, self.scoring, self.k, self.scaling)
        return SearchSettings(
            self.agents, self.iterations, self.max_evaluations, self.alpha, self.max_features, model
        )

    @property
    def label(self) -> str:
        """Different for any two settings."""
        effort = (
            f"{self.agents} agents, {self.max_evaluations} evaluations"
            if self.max_evaluations
            else f"{self.agents} agents × {self.iterations} iterations"
        )
        parts = [effort, f"scaling {self.scaling}", f"seed {self.seed}"]
        usual = Settings(scoring="accuracy")
        for name in ("alpha", "k", "estimator", "scoring", "max_features"):
            if getattr(self, name) != getattr(usual, name):
                parts.append(f"{name} {getattr(self, name)}")
        return ", ".join(parts)


SETTING_NAMES = tuple(field.name for field in fields(Settings))
