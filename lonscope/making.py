"""The Python calls that make a study: ``select``, ``run`` and ``import_lon``."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lonscope import formats
from lonscope.errors import InputError
from lonscope.findings import PRICED, RAW, Findings
from lonscope.report.folder import check_folder
from lonscope.runtime.writing import File
from lonscope.study import Study
from lonscope.workflow import resume

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator
    from sklearn.model_selection import BaseCrossValidator

    from lonscope.workflow.problem import Problem

Table: TypeAlias = File | pd.DataFrame | ArrayLike
Names = str | Iterable[str] | None
#: A column's name, or a value for each row.
Column = str | ArrayLike | None


def select(
    data: Table,
    y: Column = None,
    *,
    name: str | None = None,
    out: File | None = None,
    target: Names = None,
    task: str | None = None,
    log_target: bool = False,
    event: Column = None,
    weight: Column = None,
    sample_weight: Column = None,
    group: Column = None,
    time: Column = None,
    drop: Names = None,
    keep: Names = None,
    categorical: Names = None,
    as_is: bool | None = None,
    sheet: str | int | None = None,
    no_header: bool = False,
    skip_rows: int | Iterable[int] | None = None,
    missing_values: Names = None,
    decimal: str | None = None,
    date_order: str | None = None,
    protocol: str = "default",
    model: "str | BaseEstimator | None" = None,
    model_params: Mapping[str, Any] | None = None,
    metric: str | Callable[..., float] | None = None,
    cv: "int | BaseCrossValidator | Iterable[Any]" = 5,
    split: str | None = None,
    scale: bool | None = None,
    decimals: int | None = None,
    holdout: float = 0.0,
    seed: int = 0,
    tolerance: float | None = None,
    price: float | None = None,
    costs: File | Mapping[str, float] | Sequence[float] | None = None,
    panels: File | pd.DataFrame | Mapping[str, Mapping[str, Any]] | None = None,
    max_features: int | None = None,
    sampler: str | None = None,
    runs: int = 30,
    patience: int = 100,
    flips: int | None = None,
    escape_radius: int = 2,
    analyses: bool = True,
    beta: float | None = None,
    shap: str = "auto",
    explain: int = 1000,
    time_limit: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    error_rate: float = 0.05,
) -> Study:
    """Choose a table's features, and store the network of all good choices in Neo4j.

    The same call resumes a study that was interrupted, and returns at once for a finished one.

    >>> import lonscope
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> study = lonscope.select(X, y, name="diabetes")
    >>> study.verdicts().verdict["bmi"]
    'essential'

    Parameters
    ----------
    data, y, target
        A frame, array or sparse matrix with ``y``. Or a frame, a file or ``"wdbc"``, and as
        ``target`` the name of the column to predict.
    name
        The study's name. By default it is the file's, with ``-select``.
    out
        A folder for the report. Without it, none is written.
    task
        ``"classification"``, ``"regression"`` or ``"survival"``. By default the target tells.
    log_target
        Predict the target's logarithm.
    event
        Whether each row's time ended in the event. ``"status=2"`` names the value that says so.
    weight, sample_weight
        Two names for how much each row counts.
    group, time
        Keep a group's rows in one fold. Train on earlier rows only.
    drop, keep, categorical
        Columns to leave out, to hold in every subset, and to read as categories.
    as_is
        Keep identifiers, dates and constant columns too.
    sheet, no_header, skip_rows
        A workbook's sheet. That no row names the columns. The numbers of rows to ignore.
    missing_values, decimal, date_order
        More words for "missing". ``"."`` or ``","``. ``"dmy"`` or ``"mdy"``.
    protocol
        ``"adair2024"`` or ``"mostert2019"`` takes that paper's model, folds, metric and sampler.
    model, model_params
        ``"additive"`` (the default), ``"logistic"``, ``"ridge"``, ``"cox"``, ``"knn"``,
        ``"module:Class"``, or any estimator or pipeline. Its parameters.
    metric
        A scorer or its name. By default ROC AUC, R² or concordance.
    cv, split
        A number of folds, a splitter, or (train, test) pairs. A number of folds is
        ``"shuffled"`` (the default), ``"ordered"`` or ``"halves"``.
    scale
        False leaves numbers unscaled.
    decimals
        The decimals at which two scores are equal; 6 by default.
    holdout
        The share of rows that is kept out of everything, to test the answer on.
    seed
        Fixes every random choice.
    tolerance
        The loss in the metric that a smaller subset may have. By default it is a hundredth of
        the gain over chance.
    price
        The log-likelihood that each feature must earn. By default the tolerance sets it.
    costs
        A file of ``feature,cost`` rows, a dict, or a cost for each feature in order.
    panels
        Features that are paid for together: a file or frame of ``feature,panel,cost`` rows, or a
        dict such as ``{"blood": {"features": ["sodium", "urea"], "cost": 25}}``.
    max_features
        The largest subset.
    sampler, escape_radius
        ``"exhaustive"`` scores every subset, and joins optima by escapes of so many flips.
    runs, patience
        The most starts of the search, and the most escapes in a row that bring nothing.
    flips
        Has no effect here; see ``run``.
    analyses
        False makes only the answer, the network and its metrics.
    beta
        Optima at least this fit are the high ones, whose features are counted and explained.
    shap, explain
        ``"linear"``, ``"tree"`` or ``"permutation"`` adds SHAP values, for so many optima.
    time_limit
        Seconds for the whole call. What was not tested by then is undecided.
    jobs, scheduler
        The number of cores, all by default. The address of a Dask cluster to work on.
    error_rate
        The chance that an interval misses, and that a test finds what is not there. The default
        gives 95% intervals.
    """
    keywords = _given(select, locals())
    if out is not None:
        check_out(out, data, keywords)
    return _reported(selected(data, y, name, keywords), out)


def run(
    data: Table | None = None,
    y: Column = None,
    *,
    name: str | None = None,
    out: File | None = None,
    objective: Callable[[np.ndarray], float] | None = None,
    features: Sequence[str] | None = None,
    target: Names = None,
    task: str | None = None,
    log_target: bool = False,
    event: Column = None,
    weight: Column = None,
    sample_weight: Column = None,
    group: Column = None,
    time: Column = None,
    drop: Names = None,
    keep: Names = None,
    categorical: Names = None,
    as_is: bool | None = None,
    sheet: str | int | None = None,
    no_header: bool = False,
    skip_rows: int | Iterable[int] | None = None,
    missing_values: Names = None,
    decimal: str | None = None,
    date_order: str | None = None,
    protocol: str = "default",
    model: "str | BaseEstimator | None" = None,
    model_params: Mapping[str, Any] | None = None,
    metric: str | Callable[..., float] | None = None,
    cv: "int | BaseCrossValidator | Iterable[Any]" = 5,
    split: str | None = None,
    scale: bool | None = None,
    decimals: int | None = None,
    holdout: float = 0.0,
    seed: int = 0,
    tolerance: float | None = None,
    price: float | None = None,
    costs: File | Mapping[str, float] | Sequence[float] | None = None,
    panels: File | pd.DataFrame | Mapping[str, Mapping[str, Any]] | None = None,
    max_features: int | None = None,
    sampler: str | None = None,
    runs: int = 30,
    patience: int = 100,
    flips: int | None = None,
    escape_radius: int = 2,
    improvement: str = "first",
    transitions: str = "accepted",
    edges: str = "escape",
    steps: int = 3,
    escapes: int = 30,
    analyses: bool = True,
    beta: float | None = None,
    shap: str = "auto",
    explain: int = 1000,
    time_limit: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    error_rate: float = 0.05,
) -> Study:
    """Map the raw score of a table's subsets, or any function of bits, as a LON in Neo4j.

    The same call resumes a study that was interrupted, and returns at once for a finished one.

    >>> import lonscope
    >>> def twin_peaks(bits):
    ...     return abs(bits.sum() - 2)
    >>> lonscope.run(objective=twin_peaks, features=list("abcde")).metrics()["optima"]
    2

    Parameters
    ----------
    objective, features
        In place of a table: a function to maximise, which takes a vector of zeros and ones,
        and a name for each bit.
    name
        The study's name. By default it is the file's or the function's.
    model, metric
        As in ``select``, but by default logistic, ridge or Cox regression, and for classes
        balanced accuracy.
    sampler
        ``"exhaustive"``, ``"ils"`` or ``"snowball"``. By default a landscape of up to 14
        features is enumerated, and a larger one sampled by iterated local search (ILS).
    runs, patience, flips
        The number of runs, the escapes without gain that end one, and the bits that an escape
        flips. More runs extend a finished study.
    improvement
        Whether a sampler's climb takes the ``"first"`` better flip, or the ``"best"``.
    transitions
        Whether ILS records the ``"accepted"`` escapes, or ``"all"``.
    edges, escape_radius
        An enumeration joins optima by an ``"escape"`` of at most so many flips, or where one
        ``"basin"`` touches another.
    steps, escapes
        The optima on each snowball's walk, and the escapes that it tries from each.
    analyses
        False makes only the network and its metrics, which is all that ``measures`` needs.
    shap, explain
        The explainer, which ``"auto"`` chooses and ``"none"`` leaves out; for so many optima.
    data, y, target, out, task, log_target, event, weight, sample_weight, group, time
        As in ``select``.
    drop, keep, categorical, as_is, sheet, no_header, skip_rows, missing_values, decimal, date_order
        As in ``select``.
    protocol, model_params, cv, split, scale, decimals, holdout, seed, tolerance, price
        As in ``select``.
    costs, panels, max_features, beta, time_limit, jobs, scheduler, error_rate
        As in ``select``.
    """
    keywords = _given(run, locals())
    if (data is None) == (objective is None):
        raise InputError("Pass either a table, or objective= and features=.")
    if out is not None:
        check_out(out, data, keywords)
    if objective is not None:
        return _reported(_mapped_function(objective, features, name, keywords), out)
    if features is not None:
        raise InputError("features= names an objective's bits. To name columns, pass a DataFrame.")
    return _reported(mapped(data, y, name, keywords), out)


def import_lon(
    file: File, *, name: str | None = None, format: str | None = None, minimise: bool | None = None
) -> Study:
    """Store another tool's LON as a study.

    ``format`` is ``"trace"``, ``"ochoa"`` or ``"graphml"``, and by default the content tells.
    ``minimise`` says that the fitness is a cost.

    >>> import lonscope
    >>> with open("trace.csv", "w") as file:
    ...     print("run,fit1,node1,fit2,node2", "1,9,a,4,b", "2,7,c,4,b", sep="\\n", file=file)
    >>> lonscope.import_lon("trace.csv", minimise=True).metrics()["optima"]
    3
    """
    from lonscope.workflow.import_lon import store_lon

    if name is not None:
        resume.check_name(name)
    return Study(store_lon(formats.read(file, format, minimise), name, Path(file).stem))


def check_out(folder: File, data: Any, keywords: dict[str, Any]) -> None:
    """Refuse, before the search, a folder that could not take its report."""
    check_folder(folder, [data, keywords.get("costs"), keywords.get("panels")])


def mapped(
    data: Any,
    y: Any,
    name: str | None,
    keywords: dict[str, Any],
    on_named: Callable[[str], None] | None = None,
) -> Study:
    """As ``run`` for a table; ``on_named`` gets the study's name before anything is stored."""
    from lonscope.workflow.run import map_problem

    problem = _posed(data, y, RAW, name, keywords)
    return Study(map_problem(replace(problem, on_named=on_named), name), problem)


def selected(
    data: Any,
    y: Any,
    name: str | None,
    keywords: dict[str, Any],
    show: Callable[[Findings], None] = lambda _: None,
    on_named: Callable[[str], None] | None = None,
) -> Study:
    """As ``select``; ``show`` gets the answer before it is stored."""
    from lonscope.workflow.select import select_problem

    problem = _posed(data, y, PRICED, name, keywords)
    return Study(select_problem(replace(problem, on_named=on_named), name, show), problem)


def _mapped_function(
    objective: Callable[[np.ndarray], float],
    features: Sequence[str] | None,
    name: str | None,
    keywords: dict[str, Any],
) -> Study:
    from lonscope.workflow.problem import Problem
    from lonscope.workflow.run import map_problem

    if name is not None:
        resume.check_name(name)
    problem = Problem.of_function(objective, features, **keywords)
    return Study(map_problem(problem, name), problem)


def _posed(
    data: Any, y: Any, landscape: str, name: str | None, keywords: dict[str, Any]
) -> "Problem":
    from lonscope.workflow.edition import problem_of

    if name is not None:
        resume.check_name(name)
    return problem_of(data, y, landscape, name, keywords)


def _given(function: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """The settings that the caller passed. A study stores these, and a protocol sets the rest."""
    return {
        name: arguments[name]
        for name, default in function.__kwdefaults__.items()
        if name not in ("name", "out", "objective", "features") and arguments[name] is not default
    }


def _reported(study: Study, out: File | None) -> Study:
    if out is not None:
        study.report(out)
    return study
