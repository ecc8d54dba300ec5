"""The settings of a study, and the protocols that preset them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from lonscope.errors import InputError, suggest

PROTOCOLS: dict[str, dict[str, Any]] = {
    "default": {},
    "adair2024": {
        "model": "logistic",
        "scale": False,
        "split": "ordered",
        "metric": "accuracy",
        "sampler": "ils",
    },
    "mostert2019": {
        "model": "knn",
        "split": "halves",
        "metric": "kappa",
        "decimals": 8,
        "sampler": "exhaustive",
    },
}
CHOICES = {
    "protocol": tuple(PROTOCOLS),
    "split": ("shuffled", "ordered", "halves"),
    "shap": ("auto", "linear", "tree", "permutation", "none"),
    "improvement": ("first", "best"),
    "transitions": ("accepted", "all"),
    "edges": ("escape", "basin"),
}
#: Settings that only some samplers have. A study records one only if it is not the default.
VARIANTS = ("improvement", "transitions", "edges", "steps", "escapes")
#: How many walks estimate the measures of a landscape that was not enumerated.
WALKS = 1000
_LEAST = {
    "runs": 1,
    "patience": 1,
    "flips": 1,
    "escape_radius": 1,
    "steps": 1,
    "escapes": 1,
    "seed": 0,
    "max_features": 1,
    "explain": 1,
    "jobs": 1,
    "decimals": -300,
}


@dataclass(frozen=True)
class Settings:
    """What to score, how to search and what to analyse. Build one with ``Settings.of``."""

    protocol: str = "default"

    #: ``auto``, a name in ``MODELS``, ``module:Class``, or an estimator.
    model: Any = "auto"
    model_params: Mapping[str, Any] = field(default_factory=dict)
    #: ``auto``, a metric's name, or a scikit-learn scorer.
    metric: Any = "auto"
    #: A number of folds, a splitter, or an iterable of (train, test) positions.
    cv: Any = 5
    split: str = "shuffled"
    scale: bool = True
    #: None is 6, shifted by the target's scale for a loss in the target's units.
    decimals: int | None = None
    #: The share of rows kept out of the whole search.
    holdout: float = 0.0
    seed: int = 0

    #: ``auto``, or a name in ``SAMPLERS``; ``samplers.plan`` checks it.
    sampler: str = "auto"
    runs: int = 30
    patience: int = 100
    #: The size of a perturbation; None lets the sampler choose.
    flips: int | None = None
    improvement: str = "first"
    transitions: str = "accepted"
    escape_radius: int = 2
    edges: str = "escape"
    #: The length of a snowball's walk, and the escapes that it tries from each optimum.
    steps: int = 3
    escapes: int = 30
    keep: tuple[str, ...] = ()
    max_features: int | None = None

    #: Whether anything follows from the network but its structure and metrics.
    analyses: bool = True
    #: The loss that the user accepts, in their metric; None is a hundredth of the gain over chance.
    tolerance: float | None = None
    #: The nats that each feature pays in the priced landscape; None lets the tolerance set it.
    price: float | None = None
    #: The chance that an interval misses, and that a test finds what is not there.
    error_rate: float = 0.05
    beta: float | None = None
    shap: str = "auto"
    explain: int = 1000
    costs: Mapping[str, float] | None = None
    #: By name: the ``features`` that come together, and the ``cost`` that is paid once for them.
    panels: Mapping[str, Mapping[str, Any]] | None = None

    #: Seconds, for the whole command.
    time_limit: float | None = None
    jobs: int | None = None
    scheduler: str | None = None

    @classmethod
    def of(cls, **options: Any) -> "Settings":
        """A protocol's settings, overridden by the options that are not None."""
        given = {name: value for name, value in options.items() if value is not None}
        known = [entry.name for entry in fields(cls)]
        for name in given:
            if name not in known:
                raise InputError(f"There is no setting {name!r}. {suggest(name, known)}")
        if "keep" in given:
            keep = given["keep"]
            given["keep"] = (keep,) if isinstance(keep, str) else tuple(map(str, keep))
        if given.get("jobs") == -1:
            del given["jobs"]
        return cls(**{**PROTOCOLS.get(given.get("protocol", "default"), {}), **given})

    @property
    def has_costs(self) -> bool:
        return self.costs is not None or self.panels is not None

    @property
    def variants(self) -> dict[str, Any]:
        """Those of ``VARIANTS`` that differ from their defaults."""
        values = {name: getattr(self, name) for name in VARIANTS}
        return {name: value for name, value in values.items() if value != DEFAULT_VARIANTS[name]}

    @property
    def recorded_rate(self) -> dict[str, float]:
        """The error rate as a study records it: only if it is not the default."""
        return {} if self.error_rate == Settings.error_rate else {"error_rate": self.error_rate}

    def for_selection(self, task: str) -> "Settings":
        """With the defaults of ``select``: the additive model, and a metric that is not coarse."""
        model = "additive" if _is_auto(self.model) else self.model
        is_ranked = _is_auto(self.metric) and task == "classification"
        return replace(self, model=model, metric="roc_auc" if is_ranked else self.metric)

    def for_verdicts(self) -> "Settings":
        """For the priced search beside a raw one, whose own limits say nothing of it."""
        usual = {name: getattr(Settings, name) for name in ("runs", "patience", *VARIANTS)}
        return replace(self, sampler="ils", **usual)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"There is no {name} {value!r}. {suggest(str(value), choices)}")
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None:
                valid = isinstance(value, Integral) and int(value) >= least
                _require(valid, name, value, f"a whole number, {least} or more")
                object.__setattr__(self, name, int(value))
        _require(self.seed < 2**32, "seed", self.seed, "less than 2**32")
        _require(_within(self.holdout, 0, 1), "holdout", self.holdout, "a share, such as 0.25")
        if (limit := self.time_limit) is not None:
            _require(_within(limit, 1e-9, math.inf), "time_limit", limit, "seconds, above 0")
        for name in ("tolerance", "price"):
            if (value := getattr(self, name)) is not None:
                _require(_within(value, 0, 1e12), name, value, "a number, 0 or more")
                object.__setattr__(self, name, float(value))
        is_rate = _within(self.error_rate, 0, 0.5) and self.error_rate > 0
        _require(is_rate, "error_rate", self.error_rate, "above 0 and under 0.5, such as 0.05")
        object.__setattr__(self, "error_rate", float(self.error_rate))
        if self.beta is not None:
            _require(_within(self.beta, -1e308, math.inf), "beta", self.beta, "a finite number")


#: What a study was made with, if it does not record the setting.
DEFAULT_VARIANTS: dict[str, Any] = {
    name: getattr(Settings, name) for name in (*VARIANTS, "error_rate")
}


def confidence(recorded: Mapping[str, Any]) -> str:
    """The level of a study's intervals, such as ``95%``, from the settings that it records."""
    return f"{100 * (1 - recorded.get('error_rate', Settings.error_rate)):.12g}%"


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def _within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) < high


def _require(valid: bool, name: str, value: Any, wanted: str) -> None:
    if not valid:
        raise InputError(f"--{name.replace('_', '-')} must be {wanted}, not {value!r}.")
