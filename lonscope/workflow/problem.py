"""What a study maps: an objective with its settings, and how it is described in the graph."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lonscope import fitness, samplers
from lonscope.contents import Fold, packed
from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.findings import PRICED, RAW, Findings
from lonscope.fitness.configured import ConfigurationObjective
from lonscope.fitness.evaluated import EvaluatedObjective
from lonscope.fitness.names import STREAMING_MODELS
from lonscope.fitness.objective import Objective, TableObjective
from lonscope.model import LON, Batch
from lonscope.runtime import progress
from lonscope.runtime.budget import Budget
from lonscope.runtime.plain import plain
from lonscope.settings import Settings
from lonscope.spelling import option
from lonscope.tables import read_trials
from lonscope.variables import to_json
from lonscope.workflow.read import read_table

_SECONDS_TO_REPORT = 6
_OF_ONE_COMMAND = ("jobs", "scheduler", "time_limit", "analyses")
#: What a frame is read by, beyond what a study's ``data`` says of it.
_READING = (
    *("categorical", "group", "time", "trust", "missing_values"),
    *("decimal", "date_order", "sheet", "skip_rows", "no_header"),
)
_PRICES = ("tolerance", "price", "costs", "panels")
_SEARCH_SETTINGS = ("protocol", "sampler", "seed", "holdout", "keep", "max_features")
#: The options that read a table of configurations, the others that it takes, and a function's.
_OF_TRIALS = (
    *("fitness", "sequence", "drop", "categorical"),
    *("sheet", "no_header", "skip_rows", "decimal", "missing_values"),
)
_OF_ALL = (
    *("minimise", "decimals", "seed", "edges", "escape_radius", "time_limit", "jobs"),
    *("analyses", "beta", "tolerance", "error_rate", "shap"),
)
_OF_CONFIGURATIONS = (*_OF_ALL, "merge")
_OF_SPACES = (
    *(*_OF_ALL, "sampler", "runs", "patience", "flips", "scheduler"),
    *("improvement", "transitions", "steps", "escapes"),
)


@dataclass(frozen=True)
class Problem:
    #: The study's name, unless the user gives one.
    title: str
    objective: Objective
    settings: Settings
    #: The whole table, the rows that are searched and the rows that are held out.
    holdout: tuple[Dataset, np.ndarray, np.ndarray] | None = None
    #: The file and keywords that build this problem again, where plain values can say that.
    source: dict[str, Any] | None = None
    landscape: str = RAW
    #: When the time limit began, as ``time.time`` reads it.
    started: float = field(default_factory=time.time)
    #: Without a ``source``: the keywords that read the table again, once it is handed back.
    reading: dict[str, Any] | None = None
    #: Gets the study's name once that is chosen, and may refuse it before anything is stored.
    on_named: Callable[[str], None] | None = None

    @classmethod
    def of_table(
        cls, data: Any, y: Any = None, landscape: str = RAW, /, **keywords: Any
    ) -> "Problem":
        started = time.time()
        _refuse_without_fitness(keywords)
        given = {name: value for name, value in keywords.items() if value is not None}
        model = given.get("model", "auto")
        on_disk = landscape == PRICED if model == "auto" else model in STREAMING_MODELS
        dataset, settings = read_table(data, y, on_disk, **given)
        if landscape == PRICED and "cv" not in given and settings.protocol == "default":
            from lonscope.fitness.folds import count_to_select

            if (count := count_to_select(dataset)) != settings.cv:
                settings, given["cv"] = replace(settings, cv=count), count
        for warning in dataset.warnings:
            progress.say(f"Warning: {warning}")
        title, source = _title_of(data, landscape), None
        if isinstance(data, str | os.PathLike):
            file = Path(data).expanduser()
            lasting = {name: value for name, value in given.items() if name not in _OF_ONE_COMMAND}
            lasting |= {"panels": settings.panels} if settings.panels else {}
            source = {
                "data": str(file.resolve() if is_lasting(data) else data),
                "keywords": lasting | {"costs": settings.costs},
            }
        problem = replace(cls.of_dataset(title, dataset, settings, landscape), started=started)
        if source and _is_plain(source):
            return replace(problem, source=source)
        reading = {name: given[name] for name in _READING if _is_plain(given.get(name, ...))}
        return replace(problem, reading=reading or None)

    @classmethod
    def of_dataset(
        cls, title: str, dataset: Dataset, settings: Settings, landscape: str
    ) -> "Problem":
        if landscape == PRICED:
            settings = settings.for_selection(dataset.named_task)
        holdout = None
        if settings.holdout:
            holdout = (dataset, *fitness.hold_out(dataset, settings))
        objective = fitness.build(dataset.take(holdout[1]) if holdout else dataset, settings)
        return cls(title, objective, settings, holdout, landscape=landscape)

    @classmethod
    def of_function(
        cls, function: Callable[[np.ndarray], float], features: Any, **keywords: Any
    ) -> "Problem":
        if features is None:
            raise InputError(
                "An objective needs features=[…], a name for each of its bits, or space=."
            )
        _refuse_without_fitness(keywords)
        settings = Settings.of(**keywords)
        objective = fitness.FunctionObjective(function, features, settings.decimals)
        return cls(getattr(function, "__name__", "objective").strip("<>"), objective, settings)

    @classmethod
    def of_space(cls, function: Callable[[Any], float], space: Any, **keywords: Any) -> "Problem":
        _refuse_others(keywords, _OF_SPACES, "space=")
        minimise = bool(keywords.pop("minimise", False))
        settings = Settings.of(**keywords)
        objective = ConfigurationObjective(function, space, minimise, settings.decimals)
        return cls(getattr(function, "__name__", "objective").strip("<>"), objective, settings)

    @classmethod
    def of_configurations(cls, data: Any, **keywords: Any) -> "Problem":
        """The problem of a table of evaluated configurations. The keywords name its ``fitness``."""
        given = {name: value for name, value in keywords.items() if value is not None}
        if given.get("sampler") in ("auto", "exhaustive"):
            del given["sampler"]
        _refuse_others(given, _OF_TRIALS + _OF_CONFIGURATIONS, option("fitness"))
        reading = {name: _listed(given.pop(name)) for name in _OF_TRIALS if name in given}
        minimise = bool(given.pop("minimise", False))
        settings = Settings.of(**given, sampler="exhaustive")
        objective = EvaluatedObjective(read_trials(data, **reading), minimise, settings.decimals)
        for warning in objective.warnings:
            progress.say(f"Warning: {warning}")
        problem = cls(_title_of(data, RAW), objective, settings, reading=reading)
        if not (isinstance(data, str | os.PathLike) and is_lasting(data)):
            return problem
        return replace(problem, source={"data": str(Path(data).expanduser().resolve())})

    @property
    def space(self) -> str | None:
        """The space of configurations as JSON; None for subsets."""
        return to_json(self.objective.search_space) if self.objective.search_space else None

    def lon(self, batches: Iterable[Batch]) -> LON:
        return LON.of(batches, self.objective.features, self.objective.minimise, self.space)

    @property
    def dataset(self) -> Dataset | None:
        if self.holdout:
            return self.holdout[0]
        return self.objective.dataset if isinstance(self.objective, TableObjective) else None

    @property
    def fingerprint(self) -> str:
        if self.dataset:
            return self.dataset.fingerprint
        if isinstance(self.objective, EvaluatedObjective):
            return self.objective.fingerprint
        described = self.space or json.dumps(self.objective.features)
        return hashlib.sha256(described.encode()).hexdigest()

    def named(self, name: str) -> None:
        if self.on_named:
            self.on_named(name)

    def folds(self) -> list[Fold]:
        """The packed folds, by position in the table. A copy of a row goes with that row."""
        if not isinstance(self.objective, TableObjective):
            return []
        dataset, folds = self.objective.dataset, self.objective.folds
        if (places := dataset.places) is None:
            return packed(folds)
        kept, others = (np.flatnonzero(dataset.are_left_out() == each) for each in (False, True))

        def in_table(rows: np.ndarray) -> np.ndarray:
            return np.append(kept[rows], others[np.isin(places[others], rows)])

        return packed((in_table(train), in_table(test)) for train, test in folds)

    def with_reading_warnings(self, findings: Findings) -> Findings:
        """The findings, with the reader's warnings before their own and no cell quoted."""
        read = self.objective if isinstance(self.objective, EvaluatedObjective) else self.dataset
        said = [*(read.warnings if read else ()), *findings.warnings]
        return replace(findings, warnings=[s if isinstance(s, str) else s.unquoted() for s in said])

    def own_objects(self) -> dict[str, Any]:
        """The settings that are objects of the user's, which no study can store."""
        given = {name: getattr(self.settings, name) for name in ("model", "model_params", "metric")}
        from lonscope.fitness.estimator.anatomy import fresh

        # An estimator may have been fitted before it was passed, and hold rows.
        return {name: fresh(value) for name, value in given.items() if not _is_plain(value)}

    def budget(self) -> Budget:
        """What is left of the time limit, less the time to store the study and draw its report."""
        if (limit := self.settings.time_limit) is None:
            return Budget()
        return Budget(limit, self.started + limit - min(limit / 3, _SECONDS_TO_REPORT)).part(1)

    def config(self) -> dict[str, Any]:
        """All that decides the LON, beside the data."""
        names = _SEARCH_SETTINGS + samplers.named(self.settings.sampler).decided_by
        unusual = self.settings.variants
        unusual |= self.settings.recorded_rate if self.settings.merge else {}
        if self.landscape == PRICED:
            names = (*(name for name in names if name != "flips"), *_PRICES)
            unusual |= self.settings.recorded_rate
        search = {name: getattr(self.settings, name) for name in names} | unusual
        return self.objective.describe() | search

    def without(self, removed: Collection[str]) -> "Problem":
        """The same scores on the subsets that have none of these features."""
        columns = [i for i, name in enumerate(self.objective.features) if name not in removed]
        objective: Objective
        if isinstance(self.objective, TableObjective):
            dataset = self.objective.dataset.select(columns)
            objective = self.objective.on(dataset, self.objective.folds)
        else:
            objective = _Restricted(self.objective, columns)
        holdout = self.holdout and (self.holdout[0].select(columns), *self.holdout[1:])
        costs = self.settings.costs and {
            name: cost for name, cost in self.settings.costs.items() if name not in removed
        }
        panels = {
            name: {**panel, "features": left}
            for name, panel in (self.settings.panels or {}).items()
            if (left := [feature for feature in panel["features"] if feature not in removed])
        }
        settings = replace(self.settings, costs=costs, panels=panels or None)
        return Problem(self.title, objective, settings, holdout, self.source, reading=self.reading)


def _refuse_others(keywords: dict[str, Any], known: Collection[str], kind: str) -> None:
    for name, value in keywords.items():
        if name not in known and value is not None:
            raise InputError(f"{option(name)} does not apply with {kind}. Leave it out.")


def _refuse_without_fitness(keywords: dict[str, Any]) -> None:
    for name in ("fitness", "minimise", "sequence", "merge"):
        if keywords.pop(name, None):
            raise InputError(
                f"{option(name)} is for configurations: a table's, with {option('fitness')}, or in "
                "Python a function's, with space=."
            )


def _listed(value: Any) -> Any:
    """An option's value as a plain one, or as a list, which JSON can store."""
    return plain(list(value)) if pd.api.types.is_list_like(value) else plain(value)


def is_lasting(path: str | os.PathLike[str]) -> bool:
    """Whether it is a file or a folder, and neither a pipe nor the built-in table."""
    file = Path(path).expanduser()
    return path != "wdbc" and (file.is_file() or file.is_dir())


def _title_of(data: Any, landscape: str) -> str:
    title = "table"
    if isinstance(data, str | os.PathLike):
        name = Path(os.path.abspath(data)).name  # noqa: PTH100, as a link keeps its own name
        title = Path(name.removesuffix(".gz")).stem
    return title + "-select" * (landscape == PRICED)


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | None)


class _Restricted(Objective):
    def __init__(self, whole: Objective, columns: Sequence[int]) -> None:
        self.whole = whole
        self.features = tuple(whole.features[column] for column in columns)
        self.decimals = whole.decimals
        self.shifts = [len(whole.features) - 1 - column for column in reversed(columns)]

    def score(self, subset: int) -> float:
        return self.whole.score(sum((subset >> i & 1) << to for i, to in enumerate(self.shifts)))

    def describe(self) -> dict[str, Any]:
        return self.whole.describe()
