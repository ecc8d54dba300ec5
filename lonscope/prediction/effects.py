"""What each feature does to an equation's prediction, in the user's units, with an interval."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from lonscope.dataset import LEAST_SHARED
from lonscope.prediction.equation import Equation
from lonscope.prediction.points import MISSING, in_order, quantiles, written
from lonscope.prediction.trained import Trained
from lonscope.selection import families
from lonscope.tables.features import Category, Date, Feature
from lonscope.tables.names import spell

#: The shares of the rows at whose values a curve is given.
_NAMED = 0.1, 0.25, 0.75, 0.9
#: A ratio is given for one unit if a feature's standard deviation is within these.
_USUAL_SPREADS = 0.3, 300


class _Change(NamedTuple):
    #: ``slope``, or the kind of what is set against the reference: ``value``, ``label`` or ``gap``.
    #: A gap that has no weight of its own is a ``fill``.
    kind: str
    #: The code that the feature is set to, and that in words; or the units of a slope.
    code: float
    at: str


def effects(trained: Trained, error_rate: float) -> pd.DataFrame:
    """``Findings.effects``. The *reference* row has each median and each commonest label."""
    equation = trained.equation
    terms, features = equation.fit.terms, equation.features
    ends, own = np.cumsum([term.width for term in terms]), defaultdict(list)
    for place, term in enumerate(terms):
        for j in term.features:
            own[j].append(place)
    reference = np.array([_reference(each, trained.cells(j)) for j, each in enumerate(features)])
    about, at_zero = _outputs(trained, equation), reference.copy()
    rows = []
    for j, feature in enumerate(features):
        kinds = {terms[place].kind for place in own[j]}
        is_straight = kinds <= {"line", "levels"} and not isinstance(feature, Category | Date)
        changes = list(_changes(feature, trained.cells(j), reference[j], is_straight, about[0][1]))
        at_zero[j] *= not any(change.kind == "slope" for change in changes)
        grid = np.tile(reference, (len(changes) + 1, 1))
        grid[1:, j] = [each.code + reference[j] * (each.kind == "slope") for each in changes]
        z = equation.encoding(grid).design([terms[place] for place in own[j]])[:].astype(float)
        columns = [k for at in own[j] for k in range(ends[at] - terms[at].width, ends[at])]
        partners = {features[k].name for at in own[j] for k in terms[at].features if k != j}
        named = _label(feature, reference[j])
        said = {"feature": feature.name, "reference": named, "partners": sorted(partners)}
        if "levels" not in kinds:
            changes = [c._replace(kind="fill") if c.kind == "gap" else c for c in changes]
        for change, gradient in zip(changes, (z[:, 1:] - z[:, :1]).T, strict=True):
            if change.kind == "slope":  # Exact, where single precision would blur a small step.
                (line,) = (at for at in own[j] if terms[at].kind == "line")
                slope = change.code * terms[line].scale / equation.bases.moments[j, 1]
                gradient = slope * np.equal(columns, ends[line] - 1)
            for figures in _figures(trained, about, columns, gradient, error_rate):
                step = change.code if change.kind == "slope" else math.nan
                rows.append(said | {"kind": change.kind, "at": change.at, "step": step} | figures)
    base = equation.fit.weights @ equation.design(at_zero[None])[:, 0]
    starts = [
        {"kind": "intercept", "output": name, "measure": measure, "partners": []}
        | {"coefficient": mix @ base + _offset(equation.family)}
        for name, measure, mix in about
    ]
    names = ["output", "feature", "kind", "at", "reference", "partners", "step", "coefficient"]
    return pd.DataFrame(starts + rows, columns=[*names, "measure", "estimate", "low", "high"])


def _reference(feature: Feature, cells: np.ndarray) -> float:
    known = cells[~np.isnan(cells)]
    if isinstance(feature, Category):
        counts = np.bincount(known.astype(int), minlength=1)[: len(feature.labels)]
        return float(counts.argmax()) if len(counts) else math.nan
    if len(values := np.unique(known)) <= 2:
        return values[0] if len(values) else math.nan
    return float(quantiles(known, [0.5])[0])


def _label(feature: Feature, code: float) -> str:
    if math.isnan(code):
        return MISSING
    return (
        spell(feature.labels[int(code)])
        if isinstance(feature, Category)
        else written(feature, code)
    )


def _changes(
    feature: Feature, cells: np.ndarray, reference: float, is_straight: bool, measure: str
) -> Iterator[_Change]:
    known = cells[~np.isnan(cells)]
    if isinstance(feature, Category):
        codes, kind = [float(code) for code in in_order(feature)], "label"
    elif len(values := np.unique(known)) <= 2:
        codes, kind = values.tolist(), "label"
    elif is_straight:
        is_usual = measure == "slope" or _USUAL_SPREADS[0] <= known.std() < _USUAL_SPREADS[1]
        step, codes = 1.0 if is_usual else 10.0 ** round(math.log10(known.std())), []
        yield _Change("slope", step, written(feature, step))
    else:
        codes, kind = np.unique(quantiles(known, _NAMED)).tolist(), "value"
        # Where most rows have one value, the others name the rest of the curve.
        codes = codes if codes != [reference] else [quantiles(known[known != reference], [0.5])[0]]
    yield from (_Change(kind, code, _label(feature, code)) for code in codes if code != reference)
    if len(cells) - len(known) >= LEAST_SHARED and len(known):
        yield _Change("gap", math.nan, MISSING)


def _outputs(trained: Trained, equation: Equation) -> list[tuple[str, str, np.ndarray]]:
    """What is predicted, what a change in that is called, and its mix of the outputs."""
    target, family, classes = trained.dataset.target, equation.family, equation.classes
    if classes:
        logits = np.eye(len(classes))[:, -family.outputs :]
        return [
            (f"log odds of {target} = {label} against {classes[0]}", "odds ratio", mix - logits[0])
            for label, mix in zip(classes[1:], logits[1:], strict=True)
        ]
    if isinstance(family, families.Cox):
        return [("log relative hazard", "hazard ratio", np.ones(1))]
    if isinstance(family, families.Poisson):
        return [(f"log of the mean {target}", "rate ratio", np.ones(1))]
    assert isinstance(family, families.Gaussian)
    return [(target, "ratio" if trained.dataset.log_target else "slope", np.array([family.spread]))]


def _offset(family: families.Family) -> float:
    return (
        math.log(family.mean)
        if isinstance(family, families.Poisson)
        else getattr(family, "centre", 0)
    )


def _figures(
    trained: Trained,
    about: list[tuple[str, str, np.ndarray]],
    columns: list[int],
    change: np.ndarray,
    error_rate: float,
) -> Iterator[dict[str, Any]]:
    """For each output, of this ``change`` in some of the design's ``columns``."""
    equation = trained.equation
    for name, measure, mix in about:
        gradient = np.zeros(equation.fit.weights.shape)
        gradient[:, columns] = np.outer(mix, change)
        value = float(np.vdot(gradient, equation.fit.weights))
        reach = -ndtri(error_rate / 2) * trained.uncertainty.errors(gradient.reshape(1, -1))[0]
        ends = value + np.array([0, -reach, reach])
        estimate, low, high = ends if measure == "slope" else np.exp(ends.clip(-700, 700))
        figures = {"estimate": estimate, "low": low, "high": high}
        yield {"output": name, "measure": measure, "coefficient": value, **figures}
