"""A model as one standard SELECT from the table ``data``.

Each step of the calculation is a derived table of the one before, so that nothing is said twice.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from lonscope.prediction.columns import Output
from lonscope.prediction.equation import Equation, equation_of
from lonscope.prediction.predictor import RiskModel
from lonscope.selection import families
from lonscope.selection.basis import Categories, Numbers
from lonscope.selection.constants import OUTER
from lonscope.tables.cells.labels import NO, YES, loosely
from lonscope.tables.cells.missing import WORDS
from lonscope.tables.features import Category, Date, Feature, Number
from lonscope.tables.names import spell

#: The steps, after that which reads the cells.
_CELLS, _PHASES, _COLUMNS, _PREDICTORS, _BEST, _ODDS = range(6)


def select(outputs: Sequence[Output], times: Sequence[float] = ()) -> str:
    """The SELECT that gives the columns of ``predict``, with any risks at these ``times``."""
    query, columns = _Query(), dict[str, str]()
    for output in outputs:
        equation = equation_of(output.model)
        predictors = _Model(query, equation).predictors()
        if equation.classes:
            columns |= _of_classes(query, output, equation.classes, predictors)
        else:
            columns |= _of_values(output, equation.family, predictors[0], times)
    return query.text(columns)


class _Query:
    """Named values, each of which is computed in one step and carried through the later ones."""

    def __init__(self) -> None:
        self._values: dict[tuple[int, str], str] = {}
        self._reads: dict[str, set[str]] = {}

    def value(self, step: int, expression: str, *reads: str) -> str:
        """Add an expression to a step, and return its name.

        ``reads`` are the values of earlier steps that it uses.
        """
        name = self._values.setdefault((step, expression), f"v{len(self._values)}")
        self._reads[name] = set(reads)
        return name

    def text(self, columns: dict[str, str]) -> str:
        layers = [[f"{expression} AS {_name(name)}" for name, expression in columns.items()]]
        last = max(step for step, _ in self._values)
        used = {word.strip("(),") for each in columns.values() for word in each.split()}
        needed = used.intersection(self._values.values())
        for step in range(last, -1, -1):
            own = {n: e for (at, e), n in self._values.items() if at == step and n in needed}
            if own:
                carried = sorted(needed - own.keys(), key=lambda name: int(name[1:]))
                # A window keeps SQLite from writing each value out again wherever it is used.
                made = (f"{expression} AS {name}" for name, expression in own.items())
                layers.append([*carried, *made, "ROW_NUMBER() OVER () AS position_in_data"])
                needed = set(carried).union(*(self._reads[name] for name in own))
        heads = ["SELECT\n  " + ",\n  ".join(layer) + "\nFROM " for layer in layers]
        tails = "".join(f"\n) AS step{number}" for number in range(1, len(layers)))
        return "(\n".join(heads) + "data" + tails


class _Model:
    """Writes one equation into a query."""

    def __init__(self, query: _Query, equation: Equation) -> None:
        self._query, self._equation = query, equation

    def predictors(self) -> list[str]:
        """The names of the linear predictors, one for each output."""
        fit, start = self._equation.fit, 0
        parts, reads = [[_number(each)] for each in fit.weights[:, -1]], list[str]()
        for term in fit.terms:
            weights = fit.weights[:, start : (start := start + term.width)] * term.scale
            first = term.features[0]
            if term.kind == "levels" and first in self._equation.bases.categories:
                reads.append(self._cell(first))
                for own, values in zip(
                    parts, weights @ self._levels(first, term.width), strict=True
                ):
                    own.append(self._by_code(first, values))
                continue
            if term.kind == "pair":
                columns = self._surface(*term.features)[: term.width]
            else:
                columns = [(each,) for each in self._columns(first, term.kind, term.width)]
            reads += [name for factors in columns for name in factors]
            for own, row in zip(parts, weights, strict=True):
                own += [" * ".join([_number(w), *z]) for w, z in zip(row, columns, strict=False)]
        return [self._query.value(_PREDICTORS, _sum(own), *reads) for own in parts]

    def _cell(self, feature: int) -> str:
        """A number, or the code of a label; NULL in a gap."""
        filled, fills = _read(self._equation.features[feature]), self._equation.fills
        if fills is not None and not np.isnan(fills[feature]):
            filled = f"COALESCE({filled}, {_number(fills[feature])})"
        return self._query.value(_CELLS, filled)

    def _levels(self, feature: int, count: int) -> np.ndarray:
        """Columns by codes: those of the labels, that of any other, and last a gap."""
        own = self._equation.features[feature]
        assert isinstance(own, Category)
        codes = np.append(np.arange(len(own.labels) + 1.0), np.nan)
        return self._equation.bases.categories[feature].levels(codes, count)

    def _by_code(self, feature: int, values: np.ndarray) -> str:
        cases = (f"WHEN {code} THEN {_number(each)}" for code, each in enumerate(values[:-1]))
        return f"CASE {self._cell(feature)} {' '.join(cases)} ELSE {_number(values[-1])} END"

    def _columns(self, feature: int, kind: str, count: int) -> list[str]:
        basis, x, value = self._equation.bases[feature], self._cell(feature), self._query.value
        if isinstance(basis, Categories):
            levels = self._levels(feature, count)
            return [value(_COLUMNS, self._by_code(feature, each), x) for each in levels]
        if kind == "cosines":
            return self._cosines(x, basis, count)
        if kind == "levels":
            is_gap = f"CASE WHEN {x} IS NULL THEN 1 ELSE 0 END - {_number(basis.gaps)}"
            return [value(_COLUMNS, is_gap, x)]
        line = f"({x} - {_number(basis.centre)}) * {_number(basis.spread and 1 / basis.spread)}"
        return [value(_COLUMNS, f"COALESCE({line}, 0)", x)]

    def _cosines(self, x: str, basis: Numbers, count: int) -> list[str]:
        knots, phases, value = basis.knots, basis.phases, self._query.value
        ends, slopes = list(map(_number, knots)), np.diff(phases) / np.diff(knots)
        pieces = " ".join(
            f"WHEN {x} <= {ends[j + 1]} "
            f"THEN {_number(phases[j])} + {_number(slope)} * ({x} - {ends[j]})"
            for j, slope in enumerate(slopes)
        )
        within = f"WHEN {x} <= {ends[0]} THEN {_number(phases[0])} {pieces}"
        phase = value(
            _PHASES, f"CASE {within} WHEN {x} > {ends[-1]} THEN {_number(phases[-1])} END", x
        )
        low, high = (
            value(_PHASES, f"CASE WHEN {x} {side} {end} THEN {x} - {end} ELSE 0 END", x)
            for side, end in (("<", ends[0]), (">", ends[-1]))
        )
        outer, columns = min(OUTER, len(knots) - 1), []
        for k, mean in enumerate(basis.cosine_means[:count], 1):
            at_knots = np.cos(k * phases) / k
            left, right = (
                _number((at_knots[a] - at_knots[b]) / (knots[a] - knots[b]))
                for a, b in ((0, outer), (-1, -1 - outer))
            )
            curve = (
                f"COS({k} * {phase}) / {k} - {_number(mean)} + {left} * {low} + {right} * {high}"
            )
            columns.append(value(_COLUMNS, f"COALESCE({curve}, 0)", phase, low, high))
        return columns

    def _surface(self, *features: int) -> list[tuple[str, ...]]:
        bases, smooth = self._equation.bases, []
        for feature in features:
            lines, _, cosines = bases.widths[feature]
            kind = "cosines" if cosines else "line" if lines else "levels"
            smooth.append(self._columns(feature, kind, bases.smooth_widths[feature]))
        places = sorted(product(*(range(len(each)) for each in smooth)), key=max)
        return [(smooth[0][j], smooth[1][k]) for j, k in places]


def _of_values(
    output: Output, family: families.Family, predictor: str, times: Sequence[float]
) -> dict[str, str]:
    model, value = output.model, predictor
    if isinstance(family, families.Gaussian):
        value = f"{predictor} * {_number(family.spread)} + {_number(family.centre)}"
    elif isinstance(family, families.Poisson):
        clipped = _clipped(predictor, -families.LARGEST, families.LARGEST)
        value = f"{_number(family.mean)} * EXP( {clipped} )"
    logarithm = getattr(model, "logarithm", None)
    columns = {
        output.predicted: f"EXP( {value} ){' - 1' * (logarithm == 'log1p')}" if logarithm else value
    }
    if isinstance(model, RiskModel) and times:
        for time, hazard in zip(times, model.cumulative_hazards(times), strict=True):
            columns[output.risk_at(time)] = f"1 - EXP({_number(-hazard)} * EXP( {predictor} ))"
    return columns


def _of_classes(
    query: _Query, output: Output, classes: Sequence[Any], predictors: list[str]
) -> dict[str, str]:
    logits = ["0", *predictors][-len(classes) :]

    def at_best(values: Iterable[str]) -> str:
        """SQL that picks the value of the first class with the highest logit."""
        *others, last = values
        cases = (
            f"WHEN {' AND '.join(f'{logits[k]} >= {z}' for z in logits[k + 1 :])} THEN {each}"
            for k, each in enumerate(others)
        )
        return f"CASE {' '.join(cases)} ELSE {last} END"

    label, top = (
        query.value(_BEST, at_best(each), *predictors) for each in (map(_literal, classes), logits)
    )
    odds = [query.value(_ODDS, f"EXP({logit} - {top})", top, *predictors) for logit in logits]
    chances = {
        output.probability(each): f"{odds[classes.index(each)]} / ( {_sum(odds)} )"
        for each in output.model.classes_.tolist()
    }
    return {output.predicted: label, **chances}


def _read(feature: Feature) -> str:
    # With the table's name, as SQLite takes an unknown name in quotes for text.
    column = f"data.{_name(feature.name)}"
    text = f"CAST({column} AS VARCHAR(4000))"
    if isinstance(feature, Category):
        return _code(f"TRIM({text})", feature)
    if isinstance(feature, Date):
        return _days(text)
    assert isinstance(feature, Number)
    x = f"CAST({column} AS DOUBLE PRECISION)"
    x = f"COALESCE({x}, 0)" if feature.is_checkbox else x
    for code in feature.codes:
        x = f"NULLIF({x}, {_number(code)})"
    return _clipped(x, *feature.span) if feature.span and feature.is_bounded else x


def _code(text: str, feature: Category) -> str:
    """SQL for a label's code. Other spellings of the label match too, as in ``predict``."""
    labels, alike = list(map(spell, feature.labels)), defaultdict(list)
    is_literal = feature.is_verbatim and feature.labels.inferred_type == "string"
    is_truth = all(loosely(label) in YES + NO for label in labels)
    for code, label in enumerate(labels):
        spellings = {label, label + "."}
        spellings.update((YES if loosely(label) in YES else NO) if is_truth else ())
        for each in list(spellings):
            with suppress(ValueError):
                spellings.add(repr(float(each)))
        for each in () if is_literal else {each.lower() for each in spellings}:
            alike[each].append(code)
    gaps = ", ".join(map(_literal, ["", *WORDS * (not feature.is_verbatim)]))
    exact = "".join(f" WHEN {_literal(label)} THEN {code}" for code, label in enumerate(labels))
    loose = "".join(
        f" WHEN {_literal(k)} THEN {v[0]}" for k, v in sorted(alike.items()) if not v[1:]
    )
    other = f"CASE LOWER({text}){loose} ELSE {len(labels)} END" if loose else str(len(labels))
    other = f"CASE WHEN {text} NOT IN ({gaps}) THEN {other} END"
    return f"CASE {text}{exact} ELSE {other} END" if exact else other


def _days(text: str) -> str:
    """SQL for the days since 1970 of a date such as 2024-01-31, with any time of day."""

    def field(start: int, length: int) -> str:
        return f"CAST(NULLIF(SUBSTR({text}, {start}, {length}), '') AS DOUBLE PRECISION)"

    # Counted from March, a year has its leap day at the end.
    months = f"(12 * {field(1, 4)} + {field(6, 2)} - 3)"
    year = f"FLOOR({months} / 12)"
    leaps = f"FLOOR({year} / 4) - FLOOR({year} / 100) + FLOOR({year} / 400)"
    within = f"FLOOR((153 * ({months} - 12 * {year}) + 2) / 5) + {field(9, 2)}"
    parts = ((12, 24), (15, 1440), (18, 86400))
    time = " + ".join(f"COALESCE({field(start, 2)}, 0) / {count}" for start, count in parts)
    return f"365 * {year} + {leaps} + {within} - 719469 + {time}"


def _clipped(x: str, low: float, high: float) -> str:
    least, most = _number(low), _number(high)
    return f"CASE WHEN {x} < {least} THEN {least} WHEN {x} > {most} THEN {most} ELSE {x} END"


def _sum(parts: Sequence[str]) -> str:
    """The sum, bracketed in twenties, as a database limits how deep an expression is."""
    if len(parts) <= 20:
        return " + ".join(parts)
    return _sum([f"( {_sum(parts[start : start + 20])} )" for start in range(0, len(parts), 20)])


def _number(value: float) -> str:
    """A literal with an exponent, which makes it a float and not a decimal of few digits."""
    text = repr(float(value))
    text += "e0" * ("e" not in text)
    return f"({text})" if text.startswith("-") else text


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(label: Any) -> str:
    if isinstance(label, int | float):
        return str(label).upper() if isinstance(label, int) else _number(label)
    return "'" + str(label).replace("'", "''") + "'"
