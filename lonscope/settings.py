"""Every option of a study, declared once, and the protocols that preset them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from lonscope.errors import InputError, suggest
from lonscope.options import (
    COLUMN,
    COLUMNS,
    SWITCH,
    Values,
    check,
    declared,
    number,
    one_of,
    options_of,
    whole,
)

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
#: Settings that only some samplers have. A study records one only if it is not the default.
VARIANTS = ("improvement", "transitions", "edges", "steps", "escapes", "merge")
#: What ``trust`` can turn off.
GUARDS = ("copies", "cells", "ids", "folds")
FORMULAS = ("text", "sql", "json")
#: How many walks estimate the measures of a landscape that was not enumerated.
WALKS = 1000
LONGEST_NAME = 200
#: The groups of options.
OUTPUT, TABLE, NOTATION = "output", "table", "how the file is written"
MODEL, SEARCH, ANALYSIS = "model", "search", "analysis"
CONFIGURATIONS = "a table of evaluated configurations"

_BY_ROW = "Or a value for each row."
_AMOUNT = "a number, 0 or more"
_ABOVE_ZERO = math.ulp(0)


@dataclass(frozen=True)
class Output:
    """Where a study goes."""

    name: str | None = declared(
        None, OUTPUT, Values("NAME"), "The study's name. By default it is made from the file's."
    )
    out: Any = declared(
        None,
        OUTPUT,
        Values("DIR"),
        "The report's folder; in a command, lonscope-out/NAME by default.",
        "Without it, a call writes none.",
    )
    store: bool = declared(
        True,
        OUTPUT,
        SWITCH,
        "Store the study in Neo4j, which computes its structure. Only that needs a server.",
    )

    def __post_init__(self) -> None:
        check_name(self.name)


def check_name(name: str | None) -> None:
    is_text = isinstance(name, str) and name.strip() and name.isprintable()
    if name is not None and not (is_text and len(name) <= LONGEST_NAME):
        raise InputError(
            f"A study's name must be 1 to {LONGEST_NAME} printable characters, not {name!r}."
        )


@dataclass(frozen=True)
class Reading:
    """How a table is read. ``docs/tables.md`` has the rules."""

    target: Any = declared(
        None, TABLE, COLUMNS, "The column to predict; or several, which one subset is to serve."
    )
    task: str | None = declared(
        None,
        TABLE,
        one_of("classification", "regression", "counts", "survival"),
        "By default the target tells.",
    )
    log_target: bool = declared(False, TABLE, SWITCH, "Predict the target's logarithm.")
    event: Any = declared(
        None, TABLE, Values("COL[=VALUE]"), "Marks the times that ended in the event.", _BY_ROW
    )
    weight: Any = declared(
        None, TABLE, COLUMN, "How much each row counts; 0 leaves it out.", _BY_ROW
    )
    group: Any = declared(
        None, TABLE, COLUMN, "Rows that share this value stay in one fold.", _BY_ROW
    )
    time: Any = declared(None, TABLE, COLUMN, "Train on earlier rows only, by this.", _BY_ROW)
    drop: Any = declared(None, TABLE, COLUMNS, "Columns to leave out.")
    categorical: Any = declared(None, TABLE, COLUMNS, "Columns to read as categories.")
    as_is: bool = declared(False, TABLE, SWITCH, "Keep identifiers, dates and constants too.")
    trust: Any = declared(
        None,
        TABLE,
        one_of(*GUARDS)._replace(is_repeated=True),
        "Turn off a guard: keep repeated rows or far-off cells, search identifiers that repeat, "
        "or fold by no column that you did not name.",
    )

    sheet: str | int | None = declared(None, NOTATION, Values("NAME"), "A workbook's sheet.")
    no_header: bool = declared(False, NOTATION, SWITCH, "The columns are x0, x1 and so on.")
    skip_rows: Any = declared(
        None, NOTATION, Values("N", is_repeated=True), "The numbers of rows to ignore."
    )
    date_order: str | None = declared(
        None, NOTATION, one_of("dmy", "mdy"), "For a date such as 01/02/2024."
    )
    decimal: str | None = declared(None, NOTATION, one_of(".", ","), "The decimal mark.")
    missing_values: Any = declared(
        None, NOTATION, Values("TEXT", is_repeated=True), "More words for a missing cell."
    )

    def __post_init__(self) -> None:
        check(self)


@dataclass(frozen=True)
class Configurations:
    """What makes a table one of evaluated configurations. See ``docs/configurations.md``."""

    fitness: Any = declared(
        None,
        CONFIGURATIONS,
        COLUMNS,
        "The column that holds each row's fitness, or one for each fold. Every other column is a "
        "variable.",
    )
    minimise: bool = declared(False, CONFIGURATIONS, SWITCH, "The fitness is a cost.")
    sequence: Any = declared(
        None, CONFIGURATIONS, COLUMNS, "Columns of text in which each position is a variable."
    )


@dataclass(frozen=True)
class Settings:
    """What to score, how to search and what to analyse. Build one with ``Settings.of``."""

    keep: tuple[str, ...] = declared((), TABLE, COLUMNS, "Features that every subset holds.")
    protocol: str = declared(
        "default", TABLE, one_of(*PROTOCOLS), "Take a paper's model, folds, metric and sampler."
    )

    model: Any = declared(
        "auto",
        MODEL,
        Values("M"),
        "additive, logistic, ridge, cox, knn, or module:Class of any estimator. By default it is "
        "additive in select, and a linear one in run.",
        "Or any estimator or pipeline.",
    )
    model_params: Mapping[str, Any] = declared(
        {}, MODEL, Values("K=V", is_repeated=True), "The model's parameters."
    )
    metric: Any = declared(
        "auto",
        MODEL,
        Values("M"),
        "What a score measures. By default it is r2 or concordance, and for classes roc_auc in "
        "select and balanced_accuracy in run.",
        "Or a scorer, or a list with one for each target.",
    )
    cv: Any = declared(
        5,
        MODEL,
        Values("N", int),
        "The number of folds; select takes fewer where the rows are many.",
        "Or a splitter, or (train, test) pairs.",
    )
    split: str = declared(
        "shuffled", MODEL, one_of("shuffled", "ordered", "halves"), "How rows are dealt to folds."
    )
    scale: bool = declared(True, MODEL, SWITCH, "Scale the numbers.")
    decimals: int | None = declared(
        None,
        MODEL,
        whole(-300),
        "The decimals at which two scores are equal. By default 6, shifted for a loss in the "
        "target's units.",
    )
    holdout: float = declared(
        0.0,
        MODEL,
        number("SHARE", 0, 1, "a share, such as 0.25")._replace(bare=0.25),
        "The share of rows that is kept out of everything, to test the answer on.",
    )
    seed: int = declared(0, MODEL, whole(0, 2**32), "Fixes every random choice.")

    sampler: str = declared(
        "auto",
        SEARCH,
        Values("S"),
        "ils, exhaustive or snowball. By default, run scores every subset of up to 14 features, "
        "and else takes iterated local search (ILS).",
    )
    runs: int = declared(30, SEARCH, whole(1), "Starts of the search. More extend a study.")
    patience: int = declared(100, SEARCH, whole(1), "Escapes without gain that end a run.")
    flips: int | None = declared(None, SEARCH, whole(1), "The bits that an escape flips, in run.")
    improvement: str = declared(
        "first", SEARCH, one_of("first", "best"), "Which better flip a sampler's climb takes."
    )
    transitions: str = declared(
        "accepted", SEARCH, one_of("accepted", "all"), "Which escapes ILS records."
    )
    steps: int = declared(3, SEARCH, whole(1), "The optima on each snowball's walk.")
    escapes: int = declared(30, SEARCH, whole(1), "What a snowball tries from each optimum.")
    edges: str = declared(
        "escape", SEARCH, one_of("escape", "basin"), "What joins the optima of an enumeration."
    )
    escape_radius: int = declared(2, SEARCH, whole(1), "The most flips of an enumerated escape.")
    merge: bool = declared(
        False, CONFIGURATIONS, SWITCH, "Merge the optima that noise cannot tell apart."
    )
    max_features: int | None = declared(None, SEARCH, whole(1, metavar="K"), "The largest subset.")
    time_limit: float | None = declared(
        None,
        SEARCH,
        number("TIME", 1e-9, math.inf, "seconds, above 0"),
        "Seconds for it all. What was not tested by then is undecided.",
    )
    jobs: int | None = declared(None, SEARCH, whole(1), "The cores to use; all by default.")
    scheduler: str | None = declared(None, SEARCH, Values("ADDRESS"), "A Dask cluster to work on.")

    analyses: bool = declared(
        True, ANALYSIS, SWITCH, "Make more than the network and select's answer."
    )
    tolerance: float | None = declared(
        None,
        ANALYSIS,
        number("T", 0, 1e12, _AMOUNT),
        "The score that a smaller subset may lose. By default it is a hundredth of the gain over "
        "chance.",
    )
    price: float | None = declared(
        None,
        ANALYSIS,
        number("NATS", 0, 1e12, _AMOUNT),
        "The log-likelihood that each feature must earn. By default the tolerance sets it.",
    )
    error_rate: float = declared(
        0.05,
        ANALYSIS,
        number("RATE", _ABOVE_ZERO, 0.5, "above 0 and under 0.5, such as 0.05"),
        "The chance that an interval misses, and that a test finds what is not there.",
    )
    costs: Mapping[str, float] | None = declared(
        None,
        ANALYSIS,
        Values("FILE"),
        "A file of feature,cost rows, to find the cheapest good subset.",
        "Or a dict, or a cost for each feature in order.",
    )
    panels: Mapping[str, Mapping[str, Any]] | None = declared(
        None,
        ANALYSIS,
        Values("FILE"),
        "A file of feature,panel,cost rows. A panel is paid for once.",
        'Or such a frame, or a dict like ``{"blood": {"features": ["urea", "iron"], "cost": 9}}``.',
    )
    beta: float | None = declared(
        None,
        ANALYSIS,
        number("FITNESS", -1e308, math.inf, "a finite number"),
        "Optima at least this fit are the high ones, whose features are counted and explained.",
    )
    shap: str = declared(
        "auto",
        ANALYSIS,
        one_of("auto", "linear", "tree", "permutation", "none"),
        "The SHAP explainer. select uses one only if it is named.",
    )
    explain: int = declared(1000, ANALYSIS, whole(1), "How many of the best optima to explain.")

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
        """The settings in ``VARIANTS`` that differ from their defaults."""
        values = {name: getattr(self, name) for name in VARIANTS}
        return {name: value for name, value in values.items() if value != DEFAULT_VARIANTS[name]}

    @property
    def recorded_rate(self) -> dict[str, float]:
        """The error rate as a study records it: only if it is not the default."""
        return {} if self.error_rate == Settings.error_rate else {"error_rate": self.error_rate}

    def for_selection(self, task: str) -> "Settings":
        """A copy with the defaults of ``select``: the additive model, and a metric for the task."""
        model = "additive" if _is_auto(self.model) else self.model
        metrics = {"classification": "roc_auc"}
        metrics |= {"counts": "d2_poisson"} if model == "additive" else {}
        metric = metrics.get(task, self.metric) if _is_auto(self.metric) else self.metric
        return replace(self, model=model, metric=metric)

    def for_verdicts(self) -> "Settings":
        """The settings of the selection inside ``run``, free of the raw search's limits."""
        usual = {name: getattr(Settings, name) for name in ("runs", "patience", *VARIANTS)}
        return replace(self, sampler="ils", **usual)

    def __post_init__(self) -> None:
        check(self)


OPTIONS = {each.name: each for each in options_of(Output, Reading, Configurations, Settings)}
#: What a study was made with, if it does not record the setting.
DEFAULT_VARIANTS: dict[str, Any] = {
    name: getattr(Settings, name) for name in (*VARIANTS, "error_rate")
}


def confidence(recorded: Mapping[str, Any]) -> str:
    """The level of a study's intervals, such as ``95%``, from the settings that it records."""
    return f"{100 * (1 - recorded.get('error_rate', Settings.error_rate)):.12g}%"


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"
