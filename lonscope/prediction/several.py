"""The models of several targets as one estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from lonscope.errors import InputError
from lonscope.fitness.estimator.anatomy import fresh
from lonscope.prediction.predictor import Predictor
from lonscope.public import public


@public
class MultiTarget(BaseEstimator):
    """The models of several targets, as ``Study.model`` gives them.

    Attributes
    ----------
    models : dict
        Each target's model, by its name.

    Examples
    --------
    >>> import lonscope
    >>> from sklearn.datasets import load_diabetes
    >>> table = load_diabetes(as_frame=True).frame
    >>> model = lonscope.select(table, target=["target", "sex"], store=False).model()
    >>> model.predict(table).columns.tolist()
    ['target', 'sex']
    >>> model.models["sex"].predict_proba(table).shape
    (442, 2)
    """

    def __init__(self, models: Mapping[str, Predictor]) -> None:
        self.models = models

    @property
    def feature_names_in_(self) -> np.ndarray:
        return next(iter(self.models.values())).feature_names_in_

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn again from other rows, with the same features and settings.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        y
            A column for each target, under its name or in their order.
        sample_weight
            How much each row counts.
        """
        if not isinstance(y, Mapping | pd.DataFrame) and np.shape(y)[1:] == (len(self.models),):
            y = pd.DataFrame(y, columns=list(self.models))
        if not isinstance(y, Mapping | pd.DataFrame) or any(name not in y for name in self.models):
            raise InputError(f"y needs a column for each of {', '.join(map(repr, self.models))}.")
        pairs = self.models.items()
        self.models = {name: fresh(each).fit(X, y[name], sample_weight) for name, each in pairs}
        return self

    def predict(self, X: Any) -> pd.DataFrame:
        """A column for each target: a class, a value, or for times to an event a risk score.

        Parameters
        ----------
        X
            A frame or a file with the model's columns, or an array of just those in their order.
        """
        columns = {name: model.predict(X) for name, model in self.models.items()}
        return pd.DataFrame(columns, X.index if isinstance(X, pd.DataFrame) else None)


def each_of(model: Predictor | MultiTarget) -> list[Predictor]:
    """The model of each target."""
    return list(model.models.values()) if isinstance(model, MultiTarget) else [model]
