"""The state of release 2's fitted models, as today's classes hold it."""

from typing import Any, NamedTuple

import numpy as np

from lonscope.selection import estimators, terms
from lonscope.selection.fitting import Fit


class Term(NamedTuple):
    """Release 2's term: the columns ``start`` to ``stop`` of its kind.

    A feature could have several of one kind.
    """

    kind: str
    features: tuple[int, ...]
    scale: float
    bar: float = 0.0
    start: int = 0
    stop: int = 1


class _Additive:
    """Becomes an instance of ``current`` when it is unpickled."""

    current: type

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "terms_" in state:
            state["fit_"] = _fit(state.pop("terms_"), state.pop("weights_"))
        self.__class__ = current = self.current
        self.__setstate__(vars(current()) | state)


class AdditiveClassifier(_Additive):
    current = estimators.AdditiveClassifier


class AdditiveCox(_Additive):
    current = estimators.AdditiveCox


class AdditiveRegressor(_Additive):
    current = estimators.AdditiveRegressor


def _fit(old: list[Term], weights: np.ndarray) -> Fit:
    """Release 2's terms and weights as today's fit.

    Each term starts at its kind's first column now, with weights of zero before its own.
    """
    new, parts, done = [], [], 0
    for term in old:
        kind: Any = "cosines" if term.kind == "waves" else term.kind
        new.append(terms.Term(kind, term.features, term.stop, term.scale))
        own = weights[:, done : (done := done + term.stop - term.start)]
        parts.append(np.pad(own, ((0, 0), (term.start, 0))))
    return Fit(tuple(new), np.hstack([*parts, weights[:, -1:]]))
