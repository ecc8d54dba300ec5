"""A study's problem, built again and checked to be the same."""

import ast
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, cast

from lonscope import fitness
from lonscope.contents import Contents
from lonscope.errors import InputError
from lonscope.findings import IMPORTED, PRICED
from lonscope.fitness.objective import TableObjective
from lonscope.record import Record
from lonscope.runtime import progress
from lonscope.settings import Settings
from lonscope.spelling import command, option
from lonscope.workflow.problem import Problem, is_lasting
from lonscope.workflow.read import without_rows
from lonscope.workflow.reread import reread

#: The settings that ``config`` only describes, and those of one command.
_NOT_AS_STORED = ("model", "model_params", "metric", "scale", "decimals", "time_limit")
_CALL_AGAIN = (
    "In Python, make the call that made the study again (a stored one is not searched again), "
    "and use the study that it returns."
)


def restored(
    contents: Contents, data: Any = None, held: Problem | None = None, own: Mapping[str, Any] = {}
) -> Problem:
    """The problem, with the study's settings: the one that is ``held`` in memory, or a new one.

    ``data`` is a path, a frame or ``(X, y)``, in place of the study's own file. ``own`` are
    the settings that are objects of the user's, if they are at hand.
    """
    record = contents.record
    if record.is_of_trials and (held is None or data is not None):
        return _of_trials(record, data)
    if held is None or held.fingerprint != record.properties["fingerprint"]:
        return _rebuilt(contents, data, own)
    if data is not None and held.dataset is not None:
        reread(record, data)
    settings = replace(held.settings, **_stored_settings(record), time_limit=None)
    return replace(held, settings=settings, started=time.time())


def require_table(record: Record) -> None:
    if record.properties["sampler"] == IMPORTED:
        raise InputError(
            f"This needs a table and a model, and {record.name!r} is an imported LON, which has "
            f"neither. Make a study of the table with {command('select')}."
        )
    if record.is_of_trials:
        raise InputError(
            f"This needs a model of a target, and {record.name!r} is a study of configurations. "
            f"Make one with {command('select')}."
        )
    if record.document("data")["rows"] is None:
        raise _not_stored(record, "is of a function")


def _of_trials(record: Record, data: Any) -> Problem:
    if (data := record.document("source").get("data") if data is None else data) is None:
        raise InputError(
            f"The table of {record.name!r} is not stored. Pass it as {option('data')}."
        )
    config = record.document("config")
    keywords = record.document("reading") | {
        name: config[name] for name in ("minimise", "decimals")
    }
    with progress.silenced():
        problem = Problem.of_configurations(data, **keywords)
    if problem.fingerprint != record.properties["fingerprint"]:
        raise InputError(
            f"This table has other values than that of {record.name!r}. Pass that as "
            f"{option('data')}."
        )
    return problem


def _rebuilt(contents: Contents, data: Any, own: Mapping[str, Any]) -> Problem:
    require_table(record := contents.record)
    source, config = record.document("source"), record.document("config")
    scoring = {} if source else _inferred_scoring(contents, own)
    dataset, settings = reread(record, data)
    settings = replace(settings, **_stored_settings(record), **scoring)
    if scoring and dataset.places is not None and not settings.holdout:
        settings = replace(settings, cv=without_rows(contents.folds(), dataset.are_left_out()))
    problem = Problem.of_dataset(record.name, dataset, settings, record.landscape)
    if source and isinstance(data, str | os.PathLike) and is_lasting(data):
        source["data"] = str(Path(data).resolve())  # for the studies that are made from this one
    reading = record.document("reading") or None
    problem = replace(problem, source=source or None, reading=reading)
    # An estimator's description grows with its library, so its score has to vouch for it.
    for key, value in problem.objective.describe().items():
        if key != "estimator" and config.get(key, value) != value:
            raise InputError(
                f"The model of {record.name!r} cannot be built again: its {key} was "
                f"{config[key]}, and is now {value}. {_CALL_AGAIN}"
            )
    if specifications := record.document("specifications"):
        from lonscope.selection.objective import adopt_specifications

        adopt_specifications(cast(Any, problem.objective), specifications)
    _check_score(contents, problem)
    return problem if source else _with_plain_folds(problem)


def _stored_settings(record: Record) -> dict[str, Any]:
    stored = record.document("config") | record.document("analysis")
    names = {entry.name for entry in fields(Settings)}.difference(_NOT_AS_STORED) & stored.keys()
    return {name: stored[name] for name in names} | {"keep": tuple(stored.get("keep", ()))}


def _inferred_scoring(contents: Contents, own: Mapping[str, Any]) -> dict[str, Any]:
    """The model, metric and folds of a study without a ``source``: ``own``, or plain values."""
    from sklearn.model_selection import check_cv

    record, config = contents.record, contents.record.document("config")
    model, parameters = config["model"], own.get("model_params")
    metrics = config.get("metrics", [config["metric"]])
    if (
        "model" not in own
        and model not in ("auto", *fitness.MODELS)
        and not re.search("[:.]", model)
    ):
        raise _not_stored(record, f"has your own {model} as its model")
    if "metric" not in own and not all(
        re.fullmatch(r"\w+", metric) and fitness.task_of_metric(metric) for metric in metrics
    ):
        raise _not_stored(record, "has your own scorer as its metric")
    try:
        texts = config["model_params"].items()
        parameters = parameters or {key: ast.literal_eval(text) for key, text in texts}
    except (ValueError, SyntaxError):
        raise _not_stored(record, "has an object among its model's parameters") from None
    described = {name: config[name] for name in ("model", "metric", "scale", "decimals")}
    described |= {"metric": metrics} if "metrics" in config else {}
    return {**described, "model_params": parameters, "cv": check_cv(contents.folds()), **own}


def _with_plain_folds(problem: Problem) -> Problem:
    """Make ``cv`` a number again if that gives the same folds, so that they count as shuffled."""
    from lonscope.fitness.folds import digest, draw

    objective = problem.objective
    assert isinstance(objective, TableObjective)
    plain = replace(problem.settings, cv=len(objective.folds))
    with suppress(InputError):
        if digest(draw(objective.dataset, plain)) == digest(objective.folds):
            return replace(problem, settings=plain)
    return problem


def _check_score(contents: Contents, problem: Problem) -> None:
    objective, record = problem.objective, contents.record
    if record.has_former_model:
        progress.say(
            f"Release {record.version} of lonscope made {record.name!r}. This release fits its "
            "model anew, so scores and predictions can differ a little from what it gave then."
        )
        return
    if record.landscape == PRICED:
        bits, stored = contents.findings.table("subsets").iloc[0][["bits", "score"]]
        level = objective.level(stored)
    else:
        bits, level = contents.lon.ranked().iloc[0][["bits", "level"]]
    if abs(objective.level(score := objective.score(int(bits, 2))) - level) > 1:
        raise InputError(
            f"The model of {record.name!r} has changed: a subset that scored "
            f"{objective.fitness(level):g} now scores {score:g}. Install the versions that the "
            f"study's report lists, or make a new study under another {option('name')}."
        )


def _not_stored(record: Record, what: str) -> InputError:
    return InputError(f"The study {record.name!r} {what}, which is not stored. {_CALL_AGAIN}")
