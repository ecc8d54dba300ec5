"""The columns that ``predict`` writes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.prediction.predictor import Classifier, Predictor, RiskModel
from lonscope.prediction.several import MultiTarget, each_of
from lonscope.spelling import option
from lonscope.tables.logarithm import own_name
from lonscope.tables.new_rows import NewRows, doubts
from lonscope.wording import reading


class Output(NamedTuple):
    """One target's model, and the names of its columns."""

    model: Predictor
    #: What the study's ``data`` says of the target.
    about: Mapping[str, Any]
    #: Empty, unless there are several.
    prefix: str

    @property
    def predicted(self) -> str:
        is_risk = isinstance(self.model, RiskModel)
        return f"predicted_{self.prefix}risk" if is_risk else f"predicted_{own_name(self.about)}"

    def probability(self, label: Any) -> str:
        return f"probability_{self.prefix}{label}"

    def risk_at(self, time: float) -> str:
        return f"{self.prefix}risk_at_{time:.12g}"


def outputs_of(model: Predictor | MultiTarget, data: Mapping[str, Any]) -> list[Output]:
    """Each target's model with its column names. ``data`` is that of the study's record."""
    pairs = zip(each_of(model), data.get("targets", [data]), strict=True)
    return [Output(m, about, f"{own_name(about)}_" * ("targets" in data)) for m, about in pairs]


def require_times(outputs: Sequence[Output], times: Sequence[float]) -> None:
    if len(times) and not any(isinstance(each.model, RiskModel) for each in outputs):
        raise InputError(
            f"{option('at')} is for times to an event, and this study has no {option('event')}. "
            "Leave it out."
        )


def predictions(
    outputs: Sequence[Output], read: Sequence[NewRows], times: Sequence[float] = ()
) -> pd.DataFrame:
    """The columns that ``predict`` writes, by row number. ``read`` has each target's rows."""
    columns = {}
    for output, rows in zip(outputs, read, strict=True):
        columns[output.predicted] = (model := output.model).predict(rows)
        if isinstance(model, Classifier) and hasattr(model, "predict_proba"):
            chances = zip(model.classes_, model.predict_proba(rows).T, strict=True)
            columns |= {output.probability(label): column for label, column in chances}
        if isinstance(model, RiskModel) and times:
            risks = 1 - model.predict_survival(rows, times).T
            columns |= dict(zip(map(output.risk_at, times), risks, strict=True))
    if outputs[0].model.falls_back_:
        columns["fallback"] = _swaps(outputs[0].model, read[0])
    return pd.DataFrame(columns, read[0].written.index)


def doubts_of(outputs: Sequence[Output], read: Sequence[NewRows]) -> pd.Series:
    """The column ``doubt``: for each row, the longest of the targets' reasons to doubt it."""
    said = [
        output.model.by_subset(rows, lambda model, own: doubts(own, model.inputs.features))
        for output, rows in zip(outputs, read, strict=True)
    ]
    longest = [max(each, key=len) for each in zip(*said, strict=True)]
    found = pd.Series(longest, read[0].written.index, object)
    return found.reindex(read[0].rows, fill_value=reading.NO_SAMPLE)


def _swaps(recommended: Predictor, rows: NewRows) -> np.ndarray:
    def swap(model: Predictor, own: NewRows) -> np.ndarray:
        words = swap_words(recommended.inputs.names, model.inputs.names)
        return np.full(len(own.written), words, object)

    return recommended.by_subset(rows, swap)


def swap_words(recommended: Sequence[str], other: Sequence[str]) -> str:
    """A swap in words, such as "waist + hip in place of weight"; empty if there is none."""
    added, dropped = (
        " + ".join(name for name in names if name not in rest)
        for names, rest in ((other, set(recommended)), (recommended, set(other)))
    )
    return added and f"{added} in place of {dropped}"
