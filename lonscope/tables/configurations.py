"""A table of evaluated configurations: a column of fitness, and variables."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.settings import Reading
from lonscope.spelling import option
from lonscope.tables import headless, names, rows, sources
from lonscope.tables.cells.columns import interpret, not_numbers, number_text
from lonscope.tables.cells.labels import to_labels
from lonscope.tables.cells.marks import Marks
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.cells.numbers import is_whole
from lonscope.tables.reader import row_numbers
from lonscope.tables.table import Table
from lonscope.tables.written import Masked
from lonscope.variables import NONE, Trials, Variable, Variables, spelt
from lonscope.wording import configurations as wording

#: What starts a variable's name in scikit-learn's ``cv_results_``, and in an Optuna study's frame.
_SEARCHES = {"param_": {"rank_test_.*"}, "params_": {"number", "state"}}
#: Optuna's trials in these states have no final value, and have not failed.
_UNFINISHED = ("PRUNED", "RUNNING", "WAITING")
#: A spelling that so many rows have is no slip.
_COMMON = 100

#: A variable, and each row's code.
_Coded = tuple[Variable, np.ndarray]


def read_trials(source: Any, fitness: Any, sequence: Any = None, **options: Any) -> Trials:
    """Read a table of evaluated configurations.

    ``fitness`` names a column, or one for each fold. ``options`` are those of ``Reading``.
    """
    how, wanted = Reading(**options), [fitness] if isinstance(fitness, str) else list(fitness)
    source = _plain(source) if isinstance(source, Mapping) else source
    first = str(next(iter(wanted), ""))
    table = sources.load(source, first, how.sheet, row_numbers(how.skip_rows), how.no_header, False)
    headless.check_header(table, first)
    warnings = list(table.warnings)
    places = {name: at for at, name in enumerate(names.distinct(table.names, warnings))}
    scored = [names.find(name, places, option("fitness")) for name in wanted or [""]]
    prefix = _prefix(list(places), scored)
    titles = _titles(list(places), scored, prefix, how.drop)
    labelled, split = (
        {titles[title] for title in _found(given, titles, name)}
        for given, name in ((how.categorical, "categorical"), (sequence, "sequence"))
    )
    missing = [*np.atleast_1d(how.missing_values or [])]
    folds = scored if scored[1:] else _folds(scored[0], list(places)) or scored
    used_places = {name: places[name] for name in (*scored, *folds, *titles.values())}
    cells = Masked(table, dict(used_places), list(map(str, missing)), set(titles.values()))
    used = _evaluated(cells, scored[0], warnings)
    if prefix == "params_":
        is_open = table.column(places["state"]).astype(str).str.upper().isin(_UNFINISHED).to_numpy()
        warnings += [wording.unfinished_trials(int(is_open.sum()))] * bool(is_open.any())
        used &= ~is_open
    marks = Marks(
        table, list(cells), lambda n: number_text(cells[n][used], table, False), how.decimal
    )
    scores = np.column_stack([_scores(cells[name][used], table, marks, warnings) for name in folds])
    if not (is_scored := ~np.isnan(scores).any(axis=1)).any():
        raise InputError(
            f"No row has a fitness in {scored[0]!r}. Name another with {option('fitness')}."
        )

    coded: list[_Coded] = []
    for title, name in titles.items():
        own = table.column(places[name], title)
        codes, values = _distinct(own if used.all() else own[used], list(map(str, missing)))
        if name in split or (name not in labelled and _is_sequence(values, len(titles))):
            coded += _positions(codes, values)
            warnings += [wording.split_sequence(title, len(values.iloc[0]))] * (name not in split)
        else:
            coded.append(_variable(codes, values, name in labelled, table, marks, warnings))
    coded, is_kept = _without_stubs(coded, is_scored)
    if not (coded := [each for each in coded if each[0].values[1:] or each[0].sequence]):
        raise InputError(f"No column varies beside {scored[0]!r}, so there is no landscape to map.")
    variables, codes = Variables(tuple(each for each, _ in coded)), np.array([c for _, c in coded])
    title = scored[0] if not scored[1:] else "mean score"
    return Trials(variables, codes, scores[is_kept], title, tuple(warnings))


def _plain(results: Mapping[str, Any]) -> dict[str, Any]:
    """``cv_results_`` without masked arrays, which mark the parameters that a candidate lacks."""
    return {
        name: pd.Series(cells.tolist(), dtype=object) if np.ma.isMaskedArray(cells) else cells
        for name, cells in results.items()
    }


def _prefix(columns: list[str], scored: list[str]) -> str:
    """The prefix of the variables' names, if this table is scikit-learn's or Optuna's."""
    for prefix, signs in _SEARCHES.items():
        is_known = all(any(re.fullmatch(sign, name) for name in columns) for sign in signs)
        if is_known and any(name.startswith(prefix) for name in columns if name not in scored):
            return prefix
    return ""


def _titles(columns: list[str], scored: list[str], prefix: str, drop: Any) -> dict[str, str]:
    """Each variable's name, with its column's. A column without a name only numbers the rows."""
    own = [name for name in columns if name not in scored and not names.UNNAMED.fullmatch(name)]
    titles = {name.removeprefix(prefix): name for name in own if name.startswith(prefix)}
    dropped = names.find_all(drop, [*columns, *titles.keys() - columns], option("drop"))
    return {title: name for title, name in titles.items() if not {title, name} & set(dropped)}


def _found(given: Any, titles: dict[str, str], role: str) -> list[str]:
    """The variables that are named, with or without their prefix."""
    spellings = {name: title for title, name in titles.items()} | {each: each for each in titles}
    return [spellings[name] for name in names.find_all(given, list(spellings), option(role))]


def _folds(fitness: str, columns: list[str]) -> list[str]:
    """The columns of the folds that scikit-learn took this mean over."""
    pattern = rf"split\d+_{re.escape(fitness.removeprefix('mean_'))}"
    return [name for name in columns if fitness.startswith("mean_") and re.fullmatch(pattern, name)]


def _evaluated(cells: Masked, fitness: str, warnings: list[Notice]) -> np.ndarray:
    """Which rows are neither empty nor a file's notes."""
    used = cells[fitness].notna().to_numpy()
    used = used | rows.are_filled(cells, ~used)
    return used if cells.table.own_types else rows.without_notes(cells, fitness, used, warnings)


def _scores(cells: pd.Series, table: Table, marks: Marks, warnings: list[Notice]) -> np.ndarray:
    """A column of fitness as numbers; NaN where the cell is missing or infinite."""
    if not types.is_numeric_dtype(cells := mask_missing(cells, ["inf", NONE], False)):
        column = interpret(cells, table, False, marks, warnings)
        if column.kind != "numeric" and cells.count():
            raise not_numbers(cells[cells.notna() & pd.to_numeric(cells, "coerce").isna()], False)
        cells = column.values if cells.count() else cells
    return cells.to_numpy(float, na_value=np.nan)


def _distinct(cells: pd.Series, missing: list[str]) -> tuple[np.ndarray, pd.Series]:
    """Each row's code, and the distinct cells, each under the number of a row that has it."""
    if cells.dtype == object and types.infer_dtype(cells) != "string":
        cells = cells.map(spelt)  # A search's values may be tuples, dicts or estimators.
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    first = np.empty(len(values), int)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return codes, mask_missing(cells.iloc[first], missing, verbatim=True)


def _variable(
    codes: np.ndarray,
    values: pd.Series,
    is_labelled: bool,
    table: Table,
    marks: Marks,
    warnings: list[Notice],
) -> _Coded:
    """A column as a variable, with each row's code.

    Numbers are ordered, with a missing one last, as it mostly means no limit.
    """
    if types.is_string_dtype(values.dtype) and not isinstance(values.dtype, pd.CategoricalDtype):
        known = mask_missing(values, [NONE], verbatim=False)
        read = interpret(known, table, is_labelled, marks, []) if known.count() else None
        if read and read.kind == "numeric":
            values = read.values
        elif not table.own_types:
            counts = np.bincount(codes).clip(max=_COMMON)
            values = to_labels(values.repeat(counts), False, warnings).iloc[counts.cumsum() - 1]
    if isinstance(values.dtype, pd.CategoricalDtype):
        is_ordered, order = values.cat.ordered, values.sort_values()
    else:
        is_ordered = types.is_numeric_dtype(values) and not types.is_bool_dtype(values)
        if types.is_float_dtype(values) and is_whole(
            floats := values.to_numpy(float, na_value=np.nan)
        ):
            values = values.astype("Int64") if not (abs(floats) >= 2**53).any() else values
        order = values.sort_values()
    spellings = dict.fromkeys(map(spelt, order.array))
    places = {text: code for code, text in enumerate(spellings)}
    recoded = np.array([places[spelt(value)] for value in values.array], np.int32)
    variable = Variable(str(values.name), tuple(spellings), bool(is_ordered and not is_labelled))
    return variable, recoded[codes]


def _is_sequence(values: pd.Series, variables: int) -> bool:
    """Whether text of one length is the only variable, or has fewer values once it is split."""
    if types.infer_dtype(values) != "string" or values.hasnans or len(values) < 3:
        return False
    are_numbers = values.str.fullmatch(r"[-+\d.,e]+").all() and not _has_zeros(values)
    if values.str.len().nunique() > 1 or len(values.iloc[0]) < 2 or are_numbers:
        return False
    return variables == 1 or sum(len(np.unique(each)) for each in _letters(values)) < len(values)


def _has_zeros(values: pd.Series) -> bool:
    """Digits that are padded with zeros, such as 0110, are no numbers."""
    return bool(values.str.fullmatch(r"\d+").all() and values.str.startswith("0").any())


def _letters(values: pd.Series) -> np.ndarray:
    """Positions by values."""
    letters = np.frombuffer("".join(values.tolist()).encode("utf-32-le"), "<u4")
    return letters.reshape(len(values), -1).T


def _positions(codes: np.ndarray, values: pd.Series) -> list[_Coded]:
    values = (
        values.map(spelt, na_action="ignore") if types.infer_dtype(values) != "string" else values
    )
    lengths = values.fillna("").str.len()
    if len(odd := values[lengths != (usual := lengths.mode().iloc[-1])]):
        raise InputError(
            f"Most sequences in {values.name!r} have {usual} letters, but that in row "
            f"{odd.index[0]} has {lengths[odd.index[0]]}. Align them, with a sign for each gap."
        )
    found = []
    for position, letters in enumerate(_letters(values), 1):
        own, distinct = pd.factorize(letters, sort=True)
        name, alphabet = f"{values.name}[{position}]", tuple(map(chr, distinct.tolist()))
        found.append(
            (Variable(name, alphabet, False, str(values.name)), own.astype(np.int32)[codes])
        )
    return found


def _without_stubs(coded: list[_Coded], is_scored: np.ndarray) -> tuple[list[_Coded], np.ndarray]:
    """Drop the trials that failed before they had all their values. Also return the rows kept."""
    is_kept, kept = np.ones(len(is_scored), bool), []
    for variable, codes in coded:
        if (
            variable.values[-1] == NONE
            and not is_scored[gaps := codes == len(variable.values) - 1].any()
        ):
            is_kept &= ~gaps
            variable = variable._replace(values=variable.values[:-1])
        kept.append((variable, codes))
    return [
        (variable, codes if is_kept.all() else codes[is_kept]) for variable, codes in kept
    ], is_kept
