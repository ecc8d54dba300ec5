"""A study's model as a scikit-learn estimator that reads the user's own columns.

A pickle names one of the three public classes, and holds the rest as data.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from lonscope import matrices
from lonscope.errors import InputError
from lonscope.fitness.estimator.anatomy import fresh, predicts_time
from lonscope.fitness.weighting import fit_weighted
from lonscope.prediction import estimators
from lonscope.prediction.inputs import Inputs, typical_rows
from lonscope.public import public
from lonscope.selection.estimators import AdditiveCox
from lonscope.spelling import option
from lonscope.tables.new_rows import Lacking, NewRows, NewTable

#: So many rows are predicted at a time.
_BATCH = 20_000
#: Of a model as data, in a pickle or as JSON.
VERSION = 1
_ESTIMATORS = ("estimator", "estimator_")
INVERSES: dict[str, Callable[..., Any]] = {"log": np.exp, "log1p": np.expm1}


class Predictor(BaseEstimator):
    """Takes a frame that has the columns ``feature_names_in_``, written as the study's were."""

    #: The features of the other listed subsets, the best first, and their models if it has those.
    subsets_: Sequence[Sequence[str]] = ()
    fallbacks_: Sequence["Predictor"] = ()
    #: Whether a row that lacks a feature gets the first of those that lacks fewest.
    falls_back_ = False

    def __init__(self, estimator: Any, inputs: Inputs) -> None:
        self.estimator = estimator
        self.inputs = inputs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn again from other rows, with the same features and settings.

        The models of the other listed subsets are given up.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        y
            The target. Rows without one are left out.
        sample_weight
            How much each row counts. Rows of weight 0 are left out.
        """
        self.subsets_, self.fallbacks_, self.falls_back_ = (), (), False
        rows = self.read(X)
        used, y, weights = _usable(len(rows.written), y, sample_weight)
        inputs = self.inputs.of(rows.part(self.inputs.names, np.flatnonzero(used)))
        return self.holding(fit_weighted(fresh(self.estimator), inputs, self._target(y), weights))

    def predict(self, X: Any) -> np.ndarray:
        return self._answers("predict", X).ravel()

    def read(self, X: Any) -> NewRows:
        """The columns that it needs; if it falls back, all that any of its subsets can use."""
        if isinstance(X, NewRows):
            return X
        table = X if isinstance(X, NewTable) else self.inputs.opened(X)
        choices = (self, *self.fallbacks_) if self.falls_back_ else ()
        whole = [each.inputs for each in choices if table.has(each.inputs.features)]
        wanted = {f.name: f for each in whole or [self.inputs] for f in each.features}
        try:
            rows = table.read(list(wanted.values()))
        except Lacking as error:
            raise InputError(f"{error}{self._way_without(error.names)}") from None
        for warning in rows.warnings:
            warnings.warn(str(warning), stacklevel=4)
        return rows

    def by_subset(self, X: Any, answer: Callable[["Predictor", NewRows], np.ndarray]) -> np.ndarray:
        """For each row, the ``answer`` of the model that serves it."""
        check_is_fitted(self)
        rows = self.read(X)
        if not len(rows.written):
            return answer(self, typical_rows(self.inputs.features))[:0]
        if not self.falls_back_ or rows.names == self.inputs.names:
            return answer(self, rows)
        columns = zip(rows.names, matrices.columns(rows.matrix), strict=True)
        gaps, none = {name: np.isnan(cells) for name, cells in columns}, np.zeros(len(rows.written))
        models = [m for m in (self, *self.fallbacks_) if gaps.keys() >= set(m.inputs.names)]
        chosen = np.argmin([sum((gaps[name] for name in m.inputs.names), none) for m in models], 0)
        parts = [
            answer(model, rows.part(model.inputs.names, np.flatnonzero(chosen == place)))
            for place, model in enumerate(models)
            if place in chosen
        ]
        return np.concatenate(parts)[chosen.argsort(kind="stable").argsort()]

    def _way_without(self, lacking: list[str]) -> str:
        if self.falls_back_:
            return " No listed subset can be made of the columns that there are."
        own = self.inputs.names
        for subset in (each for each in self.subsets_ if set(each).isdisjoint(lacking)):
            added = ", ".join(repr(name) for name in subset if name not in own)
            return f" A listed subset takes {added} instead: pass {option('fallback', True)}."
        return ""

    def raw_predictions(self, X: Any) -> np.ndarray:
        """What a study's metric sees: risks, or values on the scale that was learnt."""
        return self.predict(X)

    def holding(self, fitted: Any) -> Self:
        """Take this fitted estimator as the model's own, and return the model."""
        self.estimator_ = fitted
        self.feature_names_in_ = np.array(self.inputs.names, object)
        self.n_features_in_ = len(self.feature_names_in_)
        return self

    def _target(self, y: Any) -> np.ndarray:
        return np.asarray(y)

    def _answers(self, method: str, X: Any) -> np.ndarray:
        def answer(model: Predictor, rows: NewRows) -> np.ndarray:
            inputs, call = model.inputs.of(rows), getattr(model.estimator_, method)
            starts = range(0, len(rows.written), _BATCH)
            return np.concatenate([call(inputs[start : start + _BATCH]) for start in starts])

        return self.by_subset(X, answer)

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


def _check_times(times: np.ndarray, last: float) -> None:
    if len(bad := times[~((times >= 0) & (times <= last))]):
        raise InputError(
            f"The study's rows were followed from 0 to {last:g}, so they say nothing of the time "
            f"{bad[0]:g}. Name a time within those, in the target's units."
        )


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
    """The model of a target with classes, as ``Study.model`` gives it.

    Examples
    --------
    >>> import lonscope
    >>> ages, is_old = [[age] for age in range(40, 80)], ["no"] * 20 + ["yes"] * 20
    >>> study = lonscope.select(ages, is_old, store=False)
    >>> study.model().predict([[43], [75]]).tolist()
    ['no', 'yes']
    """

    def __init__(self, estimator: Any, inputs: Inputs, labels: Sequence[Any] = ()) -> None:
        super().__init__(estimator, inputs)
        #: If there are any, the estimator knows each class by its position among them.
        self.labels = labels

    def predict(self, X: Any) -> np.ndarray:
        """Each row's likeliest class.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        """
        return self.labelled(super().predict(X))

    @available_if(_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of ``classes_``.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        """
        return self._answers("predict_proba", X)[:, self._order]

    @available_if(_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """The estimator's margins, if it has any.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        """
        margins = self._answers("decision_function", X)
        if margins.ndim == 1:
            return -margins if self._order[0] else margins
        # Some models give a margin for each pair of classes.
        return margins[:, self._order] if margins.shape[1] == len(self._order) else margins

    def raw_predictions(self, X: Any) -> np.ndarray:
        """Rows by ``classes_``: their chances, or else 1 for the predicted class."""
        if hasattr(self, "predict_proba"):
            return self.predict_proba(X)
        return (self.predict(X)[:, None] == self.classes_).astype(float)

    def holding(self, fitted: Any) -> Self:
        # scikit-learn's metrics take the columns of probabilities to be in sorted order.
        self.classes_, self._order = np.unique(self.labelled(fitted.classes_), return_index=True)
        return super().holding(fitted)

    def labelled(self, classes: np.ndarray) -> np.ndarray:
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
    """The model of a quantity, as ``Study.model`` gives it.

    Examples
    --------
    >>> import lonscope
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> round(lonscope.select(X, y, store=False).model().score(X, y), 1)
    0.5
    """

    def __init__(self, estimator: Any, inputs: Inputs, logarithm: str | None = None) -> None:
        super().__init__(estimator, inputs)
        #: ``log`` or ``log1p``, if the estimator learns that function of the target.
        self.logarithm = logarithm

    def predict(self, X: Any) -> np.ndarray:
        """Each row's predicted value, in the target's own units.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        """
        return INVERSES.get(self.logarithm or "", np.asarray)(self.raw_predictions(X))

    def raw_predictions(self, X: Any) -> np.ndarray:
        return super().predict(X).astype(float)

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
    """The model of times to an event, as ``Study.model`` gives it.

    Its ``y`` has records of an event and a time, as in scikit-survival.

    Examples
    --------
    >>> import lonscope, pandas as pd
    >>> ages = pd.DataFrame({"age": range(40, 90), "days": range(900, 400, -10), "died": True})
    >>> model = lonscope.select(ages, "days", event="died", store=False).model()
    >>> print(model.predict(ages).argmax())
    49
    >>> model.predict_survival(ages, [300, 650]).round(1)[[0, -1]].tolist()
    [[1.0, 1.0], [1.0, 0.0]]
    """

    def predict(self, X: Any) -> np.ndarray:
        """Each row's risk score, which is higher for an earlier event.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        """
        predicted = super().predict(X).astype(float)
        return -predicted if predicts_time(self.estimator_) else predicted

    def predict_survival(self, X: Any, times: ArrayLike) -> np.ndarray:
        """Each row's chance of having had no event by each time, as rows by times.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        times
            In the target's units, and no later than the study's rows were followed.
        """
        moments = np.atleast_1d(np.asarray(times, float))

        def answer(model: Any, rows: NewRows) -> np.ndarray:
            if not hasattr(model.estimator_, "predict_survival_function"):
                hazards = model.cumulative_hazards(moments)
                return np.exp(-np.outer(np.exp(model.predict(rows)), hazards))
            curves = model._answers("predict_survival_function", rows)
            _check_times(moments, curves[0].x[-1])
            return np.array([np.append(1, c.y)[c.x.searchsorted(moments, "right")] for c in curves])

        return self.by_subset(X, answer)

    def cumulative_hazards(self, times: ArrayLike) -> np.ndarray:
        """The baseline cumulative hazard at each of the ``times``: that of a risk score of 0."""
        if not (baseline := isinstance(own := self.estimator_, AdditiveCox) and own.baseline_):
            raise InputError(
                "This model only ranks the rows, and gives no chance of surviving. Make the study "
                f"again with the default {option('model')}, or with one that has "
                "predict_survival_function."
            )
        _check_times(moments := np.asarray(times, float), baseline.last)
        return baseline.at(moments)

    def score(self, X: Any, y: np.ndarray) -> float:
        """Harrell's concordance of the risk scores.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        y
            Records of an event and a time.
        """
        from lonscope.fitness.concordance import concordance

        events, times = (y[field] for field in y.dtype.names or ())
        return concordance(times.astype(float), events.astype(bool), self.predict(X))
