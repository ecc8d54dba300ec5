"""The models of all targets on one set of rows, whose evidence adds up."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lonscope.selection.costs import Costs
from lonscope.selection.landscape import Evidence, Landscape
from lonscope.selection.model import Model
from lonscope.selection.table import EMPTY, Subset


class Models:
    """One model for each target, each grown for that target alone."""

    def __init__(self, each: Sequence[Model]) -> None:
        self.each = each
        #: Each one's sketch, with the features that count for its target.
        self.parts = [(model.sketch, _relevant(model) if each[1:] else None) for model in each]
        self.sketch = summed(self.parts)
        #: The features of the references, and how many rows the models learnt from.
        self.subset = EMPTY.union(*(model.subset for model in each))
        self.rows = sum(len(model.training.encoding.rows) for model in each)

    def landscape(self, costs: Costs, cap: int, keep: Subset) -> Landscape:
        """The landscape of the summed evidence, at a price of zero."""
        synergies = tuple(synergy for model in self.each for synergy in model.synergies)
        return Landscape(self.sketch, 0, costs, cap, keep=keep, synergies=synergies)


class Summed:
    """evidence(S) = Σ evidence_t(S ∩ R_t), over the targets t.

    R_t holds the features that have any evidence for t, alone or beside its reference. Without it,
    a feature that serves one of many targets would pay for a term in each of the others.
    """

    def __init__(self, parts: Sequence[tuple[Evidence, np.ndarray]]) -> None:
        """Each part is a target's sketch, and for each feature whether it is in R_t."""
        self.features, self._parts = parts[0][0].features, parts
        self.swaps = lru_cache(4)(self._swaps)

    def evidence(self, subset: Subset) -> float:
        return sum(sketch.evidence(_among(subset, counts)) for sketch, counts in self._parts)

    def flips(self, subset: Subset) -> np.ndarray:
        return np.sum([s.flips(_among(subset, counts)) * counts for s, counts in self._parts], 0)

    def _swaps(self, subset: Subset) -> np.ndarray:
        members = sorted(subset)
        total = np.zeros((len(members), self.features))
        for sketch, counts in self._parts:
            flips = sketch.flips(own := _among(subset, counts)) * counts
            # Where one of the two does not count, a swap is the other's flip.
            changes = flips[members, None] + flips
            if own:
                changes[np.ix_(counts[members], counts)] = sketch.swaps(own)[:, counts]
            total += changes
        total[:, members] = 0
        return total


def summed(parts: Sequence[tuple[Evidence, Any]]) -> Evidence:
    """The evidence for all targets. A single one counts every feature."""
    return Summed(parts) if parts[1:] else parts[0][0]


def _relevant(model: Model) -> np.ndarray:
    counts = (model.sketch.flips(EMPTY) > 0) | (model.sketch.flips(model.subset) > 0)
    counts[list(model.subset.union(*model.synergies))] = True
    return counts


def _among(subset: Subset, counts: np.ndarray) -> Subset:
    return frozenset(feature for feature in subset if counts[feature])
