"""The additive and the linear models in one open form: terms, their weights, and a link."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lonscope.errors import InputError
from lonscope.prediction import estimators
from lonscope.prediction.predictor import Classifier, Predictor
from lonscope.selection import families
from lonscope.selection.basis import Bases, Basis, Categories, Numbers
from lonscope.selection.encoding import Encoding
from lonscope.selection.fitting import Fit
from lonscope.selection.terms import Term
from lonscope.spelling import option
from lonscope.tables.features import Feature

#: In place of no penalty: the prior standard deviation of a weight.
_FLAT = 1e4


@dataclass(frozen=True, eq=False)
class Equation:
    """The *predictor* of a row is its terms' columns times the weights, and the family links it."""

    features: Sequence[Feature]
    bases: Bases
    fit: Fit
    family: families.Family
    #: The label of each of the family's classes, if it has any.
    classes: Sequence[Any] = ()
    #: By feature: what a linear model puts in its gaps; NaN for a category.
    fills: np.ndarray | None = None
    #: Whether it is logistic or ridge regression, or a constant.
    is_linear: bool = True

    @classmethod
    def of(cls, model: Predictor) -> "Equation | None":
        """A fitted model's equation; None for k-NN and the user's own estimators."""
        data, features = estimators.as_data(own := model.estimator_), model.inputs.features
        classes = model.labelled(own.classes_).tolist() if isinstance(model, Classifier) else []
        if data["kind"] == "additive":
            bases = Bases.of(own.bases_.values())
            return cls(features, bases, own.fit_, own.family_, classes, is_linear=False)
        if data["kind"] == "constant":
            value = np.log(data["value"]) if classes else np.array(data["value"])
            weights = value[1:] - value[0] if len(classes) == 2 else value
            return cls(features, Bases(0), Fit((), weights[:, None]), _plain(classes), classes)
        if data["kind"] == "encoded" and "weights" in data["model"]:
            given = data["model"]["parameters"]
            is_by_class = given.get("solver") == "liblinear" or given.get("multi_class") == "ovr"
            return None if is_by_class and len(classes) > 2 else _linear(features, data, classes)
        return None

    @property
    def has_intercept(self) -> bool:
        """False for Cox's model, where the baseline hazard takes the intercept's place."""
        return not isinstance(self.family, families.Cox)

    def encoding(self, matrix: np.ndarray) -> Encoding:
        """The model's columns for a matrix of rows by features."""
        cells = np.array(matrix, float, order="F")
        if self.fills is not None:
            np.copyto(cells, self.fills, where=np.isnan(cells))
        return Encoding(cells, np.arange(cells.shape[1]), np.arange(len(cells)), self.bases)

    def design(self, matrix: np.ndarray) -> np.ndarray:
        """Columns by rows, with the intercept's last."""
        columns = self.encoding(matrix).design(self.fit.terms)[:]
        return np.vstack([columns, np.ones(len(matrix))])


def equation_of(model: Predictor) -> Equation:
    if (equation := Equation.of(model)) is None:
        raise InputError(
            "Only the additive and the linear models have a formula. Make the study with the "
            f"default {option('model')}, or take this one away as Study.model()."
        )
    return equation


def _plain(classes: Sequence[Any]) -> families.Family:
    """Logistic regression of so many classes, or without any the predictor itself."""
    if not (count := len(classes)):
        return families.Gaussian.predicting_by({"centre": 0.0, "spread": 1.0})
    about = {"count": count, "seen": np.arange(count), "outputs": count if count > 2 else 1}
    return families.Logistic.predicting_by(about)


def _linear(features: Sequence[Feature], data: dict[str, Any], classes: list[Any]) -> Equation:
    """The equation of a logistic or ridge regression.

    Its terms' scale is what makes its penalty a standard normal prior, at a noise of 1.
    """
    model, is_category = data["model"], np.array(data["categorical"], bool)
    given, nothing = model["parameters"], np.empty(0)
    variance = given.get("C", 1.0) if classes else 1 / max(given.get("alpha", 1.0), _FLAT**-2)
    is_free = given.get("penalty", "l2") is None or variance is None
    scale, numbers = _FLAT if is_free else variance**0.5, np.flatnonzero(~is_category).tolist()
    bases, terms = dict[int, Basis](), [Term("line", (j,), 1, scale) for j in numbers]
    centres, spreads = data.get("centres", [0] * len(terms)), data.get("spreads", [1] * len(terms))
    for j, centre, spread in zip(numbers, centres, spreads, strict=True):
        bases[j] = Numbers(centre, spread, 0.0, nothing, nothing, nothing)
    for j, codes in zip(np.flatnonzero(is_category).tolist(), data["codes"], strict=True):
        bases[j] = Categories(np.array(codes, float), np.zeros(len(codes), np.float32))
        terms.append(Term("levels", (j,), len(codes), scale))
    slopes = np.atleast_2d(model["weights"]) / scale
    fit = Fit(
        tuple(terms), np.column_stack([slopes, np.broadcast_to(model["intercepts"], len(slopes))])
    )
    fills = np.full(len(features), np.nan)
    fills[numbers] = data["medians"]
    own = Bases.of([bases[j] for j in sorted(bases)])
    return Equation(features, own, fit, _plain(classes), classes, fills)
