"""A model together with the rows that it learnt from."""

from functools import cached_property

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.dataset import Dataset
from lonscope.fitness.metrics import scikit_target
from lonscope.prediction.equation import Equation, equation_of
from lonscope.prediction.predictor import INVERSES, Predictor
from lonscope.prediction.uncertainty import Uncertainty
from lonscope.tables.new_rows import NewRows


class Trained:
    def __init__(self, model: Predictor, table: Dataset) -> None:
        """``table`` has the model's target, and at least its features."""
        places = {name: place for place, name in enumerate(table.features)}
        narrow = table.select([places[name] for name in model.inputs.names])
        #: With the model's features alone, and its codes.
        self.dataset = narrow.pooled() if model.inputs.is_encoded else narrow
        self.model, self.has_equation = model, Equation.of(model) is not None

    @cached_property
    def equation(self) -> Equation:
        return equation_of(self.model)

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.equation, self.dataset)

    def cells(self, feature: int) -> np.ndarray:
        return matrices.column(self.dataset.cells, feature)

    def rows(self, positions: np.ndarray) -> NewRows:
        """The training rows at these positions, in the form that the model takes new rows in."""
        return self.as_rows(matrices.part(self.dataset.cells, range(self.width), positions))

    def as_rows(self, matrix: matrices.Matrix) -> NewRows:
        written = pd.DataFrame(index=range(matrix.shape[0]))
        return NewRows(written, matrix, [], names=self.model.inputs.names)

    @property
    def width(self) -> int:
        return len(self.dataset.features)

    @property
    def target(self) -> np.ndarray:
        """The training target, in the form that the model's ``fit`` takes."""
        inverse = INVERSES.get(self.dataset.log_target or "")
        return inverse(self.dataset.y) if inverse else scikit_target(self.dataset)
