"""The Python calls that make a study: ``select``, ``run`` and ``import_lon``."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lonscope import formats
from lonscope.errors import DatabaseError, InputError
from lonscope.findings import PRICED, RAW, Findings
from lonscope.report import check_folder
from lonscope.runtime.writing import File
from lonscope.settings import OPTIONS, Output, check_name
from lonscope.study import Study, made
from lonscope.variables import Permutations

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator
    from sklearn.model_selection import BaseCrossValidator

Table: TypeAlias = File | pd.DataFrame | ArrayLike
Names = str | Iterable[str] | None
#: A column's name, or a value for each row.
Column = str | ArrayLike | None
Metric = str | Callable[..., float]


Maker = TypeVar("Maker", bound=Callable[..., Any])


def _documented(function: Maker) -> Maker:
    """Add each option that it takes to its docstring's parameters, as that option is declared."""
    taken = [OPTIONS[name] for name in inspect.signature(function).parameters if name in OPTIONS]
    own, heading, examples = inspect.cleandoc(function.__doc__ or "").partition("\n\nExamples\n")
    function.__doc__ = "\n".join([own, *(each.documented() for each in taken)]) + heading + examples
    return function


@_documented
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
    trust: Names = None,
    sheet: str | int | None = None,
    no_header: bool = False,
    skip_rows: int | Iterable[int] | None = None,
    missing_values: Names = None,
    decimal: str | None = None,
    date_order: str | None = None,
    protocol: str = "default",
    model: "str | BaseEstimator | None" = None,
    model_params: Mapping[str, Any] | None = None,
    metric: Metric | Sequence[Metric] | None = None,
    cv: "int | BaseCrossValidator | Iterable[Any] | None" = None,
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
    store: bool = True,
) -> Study:
    """Choose a table's features, and map the network of all good choices.

    The same call resumes a stored study that was interrupted, and returns at once for a finished
    one. With ``store=False`` it needs no server.

    Parameters
    ----------
    data
        The table: a frame, an array, a sparse matrix, a file, or ``"wdbc"``.
    y
        The target's values, or the name of its column, as with ``target``. There may be several.
    sample_weight
        Another name for ``weight``.

    Examples
    --------
    >>> import lonscope
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> study = lonscope.select(X, y, name="diabetes")
    >>> study.verdicts().verdict["bmi"]
    'essential'
    """
    keywords, output = _given(select, locals()), Output(name, out, store)
    check_out(out, data, keywords, store)
    return _reported(lambda: selected(data, y, output, keywords), out)


@_documented
def run(
    data: Table | None = None,
    y: Column = None,
    *,
    name: str | None = None,
    out: File | None = None,
    objective: Callable[[Any], float] | None = None,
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
    trust: Names = None,
    sheet: str | int | None = None,
    no_header: bool = False,
    skip_rows: int | Iterable[int] | None = None,
    missing_values: Names = None,
    decimal: str | None = None,
    date_order: str | None = None,
    protocol: str = "default",
    model: "str | BaseEstimator | None" = None,
    model_params: Mapping[str, Any] | None = None,
    metric: Metric | Sequence[Metric] | None = None,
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
    store: bool = True,
    space: Mapping[str, Iterable[Any]] | Permutations | None = None,
    fitness: Names = None,
    minimise: bool = False,
    sequence: Names = None,
    merge: bool = False,
) -> Study:
    """Map a landscape as a LON: of a table's subsets, of evaluated configurations, or a function's.

    It is stored and resumed as by ``select``.

    Parameters
    ----------
    objective, features
        In place of a table: a function to maximise, which takes a vector of zeros and ones,
        and a name for each bit.
    space
        In place of ``features``: each variable's values, of which the function gets a dict;
        or ``Permutations``. Numbers are ordered, and so is an ordered ``pandas.Categorical``.
    data, y, sample_weight
        As in ``select``.

    Examples
    --------
    >>> import lonscope
    >>> def twin_peaks(bits):
    ...     return abs(bits.sum() - 2)
    >>> lonscope.run(objective=twin_peaks, features=list("abcde")).metrics()["optima"]
    2
    >>> trials = {"depth": [2, 4, 6, 2, 4, 6], "kind": list("aaabbb"), "loss": [3, 1, 2, 5, 6, 4]}
    >>> lonscope.run(trials, fitness="loss", minimise=True).lon().optima.bits.tolist()
    ['depth=4, kind=a']
    """
    keywords, output = _given(run, locals()), Output(name, out, store)
    if (data is None) == (objective is None):
        raise InputError("Pass either a table, or objective= with features= or space=.")
    check_out(out, data, keywords, store)
    if space is not None and (objective is None or features is not None):
        raise InputError("space= goes with objective=, in place of features=. Pass just those two.")
    if objective is not None:
        return _reported(
            lambda: _mapped_function(objective, features, space, output, keywords), out
        )
    if features is not None:
        raise InputError("features= names an objective's bits. To name columns, pass a DataFrame.")
    return _reported(lambda: mapped(data, y, output, keywords), out)


def import_lon(
    file: File, *, name: str | None = None, format: str | None = None, minimise: bool | None = None
) -> Study:
    """Store another tool's LON as a study.

    Parameters
    ----------
    file
        A lonkit trace, a zip of Ochoa's files, or GraphML.
    name
        The study's name. By default it is the file's.
    format
        ``"trace"``, ``"ochoa"`` or ``"graphml"``. By default the content tells.
    minimise
        Whether a lower fitness is better. By default it is not, unless lonscope wrote the file and
        says so there.

    Examples
    --------
    >>> import lonscope
    >>> with open("trace.csv", "w") as file:
    ...     print("run,fit1,node1,fit2,node2", "1,9,a,4,b", "2,7,c,4,b", sep="\\n", file=file)
    >>> lonscope.import_lon("trace.csv", minimise=True).metrics()["optima"]
    3
    """
    from lonscope.workflow.import_lon import store_lon

    check_name(name)
    return Study(store_lon(formats.read(file, format, minimise), name, Path(file).stem))


def check_out(folder: File | None, data: Any, keywords: dict[str, Any], store: bool) -> None:
    """Refuse, before the search, a folder that could not take its report."""
    if folder is not None:
        check_folder(folder, [data, keywords.get("costs"), keywords.get("panels")], store)


def mapped(
    data: Any,
    y: Any,
    output: Output,
    keywords: dict[str, Any],
    on_named: Callable[[str], None] | None = None,
) -> Study:
    """As ``run`` for a table; ``on_named`` gets the study's name before anything is stored."""
    from lonscope.workflow.problem import Problem
    from lonscope.workflow.run import map_problem

    if keywords.get("fitness") is None:
        problem = Problem.of_table(data, y, RAW, **keywords)
    else:
        problem = Problem.of_configurations(data, **keywords | ({} if y is None else {"target": y}))
    problem = replace(problem, on_named=on_named)
    return made(lambda: map_problem(problem, output.name, output.store), problem)


def selected(
    data: Any,
    y: Any,
    output: Output,
    keywords: dict[str, Any],
    show: Callable[[Findings], None] = lambda _: None,
    on_named: Callable[[str], None] | None = None,
) -> Study:
    """As ``select``; ``show`` gets the answer before it is stored."""
    from lonscope.selection.warming import compile_ahead

    if keywords.get("jobs") != 1:
        compile_ahead()
    from lonscope.workflow.problem import Problem
    from lonscope.workflow.select import select_problem

    problem = replace(Problem.of_table(data, y, PRICED, **keywords), on_named=on_named)
    return made(lambda: select_problem(problem, output.name, output.store, show), problem)


def _mapped_function(
    objective: Callable[[np.ndarray], float],
    features: Sequence[str] | None,
    space: Any,
    output: Output,
    keywords: dict[str, Any],
) -> Study:
    from lonscope.workflow.problem import Problem
    from lonscope.workflow.run import map_problem

    if space is None:
        problem = Problem.of_function(objective, features, **keywords)
    else:
        problem = Problem.of_space(objective, space, **keywords)
    return made(lambda: map_problem(problem, output.name, output.store), problem)


def _given(function: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """The settings that the caller passed. A study stores these, and a protocol sets the rest."""
    apart = {*vars(Output()), "objective", "features", "space"}
    return {
        name: arguments[name]
        for name, default in function.__kwdefaults__.items()
        if name not in apart and arguments[name] is not default
    }


def _reported(make: Callable[[], Study], out: File | None) -> Study:
    return shown(make, lambda study: out is None or study.report(out))


def shown(make: Callable[[], Study], show: Callable[[Study], object]) -> Study:
    """Make a study and ``show`` it; also one that no server would take, before that error."""
    try:
        study = make()
    except DatabaseError as error:
        if error.study is not None:
            show(error.study)
        raise
    show(study)
    return study
