"""A study's model as a scikit-learn estimator that reads the user's own columns.

A pickle names one of the three public classes, and holds the rest as data.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from lonscope.errors import InputError
from lonscope.fitness.estimator.anatomy import fresh, predicts_time
from lonscope.fitness.weighting import fit_weighted
from lonscope.prediction import estimators
from lonscope.prediction.inputs import Inputs, typical_rows
from lonscope.public import public
from lonscope.tables.new_rows import NewRows

#: So many rows are predicted at a time.
_BATCH = 20_000
#: Of a model as data, in a pickle or as JSON.
VERSION = 1
_ESTIMATORS = ("estimator", "estimator_")
_INVERSES = {"log": np.exp, "log1p": np.expm1}


class Predictor(BaseEstimator):
    """Takes a frame that has the columns ``feature_names_in_``, written as the study's were."""

    def __init__(self, estimator: Any, inputs: Inputs) -> None:
        self.estimator = estimator
        self.inputs = inputs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn again from other rows, with the same features and settings.

        As in a study, rows of weight 0 and rows without a target are left out.
        """
        rows = self.inputs.read(X)
        used, y, weights = _usable(len(rows.written), y, sample_weight)
        inputs = self.inputs.of(replace(rows, written=rows.written[used], matrix=rows.matrix[used]))
        return self.holding(fit_weighted(fresh(self.estimator), inputs, self._target(y), weights))

    def predict(self, X: Any) -> np.ndarray:
        return self._answers("predict", X).ravel()

    def holding(self, fitted: Any) -> Self:
        """Itself, fitted with this estimator."""
        self.estimator_ = fitted
        self.feature_names_in_ = np.array([each.name for each in self.inputs.features], object)
        self.n_features_in_ = len(self.feature_names_in_)
        return self

    def _target(self, y: Any) -> np.ndarray:
        return np.asarray(y)

    def _answers(self, method: str, X: Any) -> np.ndarray:
        check_is_fitted(self)
        rows = X if isinstance(X, NewRows) else self.inputs.read(X)
        if not len(rows.written):
            return self._answers(method, typical_rows(self.inputs.features))[:0]
        inputs, answer = self.inputs.of(rows), getattr(self.estimator_, method)
        starts = range(0, len(rows.written), _BATCH)
        return np.concatenate([answer(inputs[start : start + _BATCH]) for start in starts])

    def __getstate__(self) -> dict[str, Any]:
        parts = {
            name: estimators.as_data(vars(self)[name]) for name in _ESTIMATORS if name in vars(self)
        }
        return vars(self) | parts | {"inputs": self.inputs.as_data(), "version": VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        # Release 2 gave no version, and pickled the objects themselves.
        if version := self.__dict__.pop("version", None):
            require_version(version)
            self.inputs = Inputs.from_data(state["inputs"])
            for name in state.keys() & _ESTIMATORS:
                setattr(self, name, estimators.from_data(state[name]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _usable(rows: int, y: Any, weights: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Which rows to learn from, and their targets and weights."""
    y, each = np.asarray(y), np.ones(rows) if weights is None else np.asarray(weights, float)
    if y.size != rows or each.shape != (rows,):
        raise InputError(f"X has {rows:,} rows, so y and any sample_weight need as many values.")
    if not (np.isfinite(each) & (each >= 0)).all():
        raise InputError("Each sample_weight must be a number of 0 or more. Correct the others.")
    used = (each > 0) & pd.DataFrame(y := y.ravel()).notna().all(axis=1).to_numpy()
    if not used.any():
        raise InputError("No row has both a target and a weight above 0. Pass other rows.")
    return used, y[used], None if weights is None else each[used]


def require_version(version: int) -> None:
    if version > VERSION:
        raise InputError(
            f"This model has the format version {version}, and this lonscope knows versions up to "
            f"{VERSION}. Upgrade lonscope to use it."
        )


def _has(method: str) -> Callable[[Predictor], bool]:
    return lambda model: hasattr(getattr(model, "estimator_", model.estimator), method)


@public
class Classifier(ClassifierMixin, Predictor):
    """What ``Study.model`` gives for classes.

    With ``labels``, the estimator knows each class by its position among them.

    >>> import lonscope
    >>> ages, is_old = [[age] for age in range(40, 80)], ["no"] * 20 + ["yes"] * 20
    >>> study = lonscope.select(ages, is_old, store=False)
    >>> study.model().predict([[43], [75]]).tolist()
    ['no', 'yes']
    """

    def __init__(self, estimator: Any, inputs: Inputs, labels: Sequence[Any] = ()) -> None:
        super().__init__(estimator, inputs)
        self.labels = labels

    def predict(self, X: Any) -> np.ndarray:
        return self._labelled(super().predict(X))

    @available_if(_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows by ``classes_``."""
        return self._answers("predict_proba", X)[:, self._order]

    @available_if(_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        margins = self._answers("decision_function", X)
        if margins.ndim == 1:
            return -margins if self._order[0] else margins
        # Some models give a margin for each pair of classes.
        return margins[:, self._order] if margins.shape[1] == len(self._order) else margins

    def holding(self, fitted: Any) -> Self:
        # scikit-learn's metrics take the columns of probabilities to be in sorted order.
        self.classes_, self._order = np.unique(self._labelled(fitted.classes_), return_index=True)
        return super().holding(fitted)

    def _labelled(self, classes: np.ndarray) -> np.ndarray:
        return np.asarray(self.labels)[np.asarray(classes, int)] if self.labels else classes

    def _target(self, y: Any) -> np.ndarray:
        if not self.labels:
            return np.asarray(y)
        codes = pd.Index(self.labels).get_indexer(y := np.asarray(y))
        if (codes < 0).any():
            raise InputError(
                f"y has the class {y[codes < 0].tolist()[0]!r}, which the study had not. "
                "Leave out its rows, or make a study of the new table."
            )
        return codes


@public
class Regressor(RegressorMixin, Predictor):
    """What ``Study.model`` gives for a quantity.

    With a ``logarithm``, ``log`` or ``log1p``, the estimator learns that of the target.

    >>> import lonscope
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> round(lonscope.select(X, y, store=False).model().score(X, y), 1)
    0.5
    """

    def __init__(self, estimator: Any, inputs: Inputs, logarithm: str | None = None) -> None:
        super().__init__(estimator, inputs)
        self.logarithm = logarithm

    def predict(self, X: Any) -> np.ndarray:
        predicted = super().predict(X).astype(float)
        return _INVERSES[self.logarithm](predicted) if self.logarithm else predicted

    def _target(self, y: Any) -> np.ndarray:
        values = np.asarray(y, float)
        with np.errstate(all="ignore"):
            learnt = getattr(np, self.logarithm)(values) if self.logarithm else values
        if len(bad := values[~np.isfinite(learnt)]):
            whose = "logarithm" if self.logarithm else "value"
            raise InputError(f"y holds {bad[0]:g}, whose {whose} is not finite. Leave out its row.")
        return learnt


@public
class RiskModel(Predictor):
    """What ``Study.model`` gives for times to an event.

    Its ``y`` has records of an event and a time, as in scikit-survival.

    >>> import lonscope, pandas as pd
    >>> ages = pd.DataFrame({"age": range(40, 90), "days": range(900, 400, -10), "died": True})
    >>> model = lonscope.select(ages, "days", event="died", store=False).model()
    >>> print(model.predict(ages).argmax())
    49
    """

    def predict(self, X: Any) -> np.ndarray:
        """A score that is higher for an earlier event."""
        predicted = super().predict(X).astype(float)
        return -predicted if predicts_time(self.estimator_) else predicted

    def score(self, X: Any, y: np.ndarray) -> float:
        """Harrell's concordance."""
        from lonscope.fitness.concordance import concordance

        events, times = (y[field] for field in y.dtype.names or ())
        return concordance(times.astype(float), events.astype(bool), self.predict(X))
