"""What growing a model found. With the same rows, one pass makes its sketch again from that."""

from typing import Any, NamedTuple

import numpy as np

from lonscope.selection.fitting import Fit
from lonscope.selection.table import Subset
from lonscope.selection.terms import Term


class Specification(NamedTuple):
    #: The scale of all lines, and the other terms.
    scale: float
    terms: list[Term]
    #: The features that the sketch has.
    searched: list[int]
    #: The subset whose fit is the reference, that fit, and the noise about it.
    subset: Subset
    fit: Fit
    noise: float
    #: The features that may pay only together.
    synergies: tuple[Subset, ...]

    def plain(self) -> dict[str, Any]:
        """The specification as values that JSON keeps to the last bit."""
        fit = {"terms": self.fit.terms, "weights": self.fit.weights.tolist()}
        subsets = {"subset": sorted(self.subset), "synergies": list(map(sorted, self.synergies))}
        return self._asdict() | subsets | {"fit": fit}

    @classmethod
    def of(cls, plain: dict[str, Any]) -> "Specification":
        fit = Fit(tuple(_terms(plain["fit"]["terms"])), np.array(plain["fit"]["weights"]))
        return cls(**plain)._replace(
            terms=_terms(plain["terms"]),
            subset=frozenset(plain["subset"]),
            fit=fit,
            synergies=tuple(map(frozenset, plain["synergies"])),
        )


def _terms(plain: list[list[Any]]) -> list[Term]:
    return [Term(kind, tuple(features), *rest) for kind, features, *rest in plain]
