"""Signs that a feature's worth is not what it seems: leaks, gaps, and periods."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lonscope.selection.basis import GAP, Categories
from lonscope.selection.constants import LEAKY, MISSES, OVERLAP
from lonscope.selection.fold_scores import row_times
from lonscope.selection.model import Model
from lonscope.selection.scoring import Scores
from lonscope.selection.table import EMPTY, Subset


class Periods(NamedTuple):
    """The numbers, from 1, of the periods in which a feature clearly helps, and in which not."""

    helps: list[int]
    fails: list[int]
    periods: int


def leaks(model: Model, task: str) -> Subset:
    """Return the features whose fit, alone, leaves under the share ``LEAKY`` of a constant's loss.

    The prior's penalty counts as loss, so a category does not get there by having many levels.
    """
    family, found = model.training.family, set()
    for feature in np.argsort(-model.sketch.flips(EMPTY), kind="stable")[:MISSES].tolist():
        fit = model.fit(frozenset([feature]))
        loss = family.derivatives(model.predictor(fit)).loss
        loss += fit.noise * (fit.weights[:, :-1] ** 2).sum() / 2
        if loss < LEAKY[task] * family.derivatives(family.constant()).loss:
            found.add(feature)
    return frozenset(found)


def rests_on_gaps(
    models: Sequence[Model], subset: Subset, feature: int, noise_price: float
) -> bool:
    """Return whether all that a feature adds to a subset is whether its cell is missing.

    For some target its column for gaps, alone, must give more evidence than the ``noise_price``,
    and for none may all its other columns add as much.
    """
    if not any(np.isnan(model.training.encoding.cells(feature)).any() for model in models):
        return False
    of_gaps, of_rest = np.max([_evidence(model, subset, feature) for model in models], axis=0)
    return of_rest < noise_price < of_gaps


def _evidence(model: Model, subset: Subset, feature: int) -> tuple[float, float]:
    """What a feature's column for gaps adds to the rest of a subset, and then its others."""
    basis, sketch = model.training.encoding.bases[feature], model.sketch
    terms = [n for n, term in enumerate(model.terms) if term[:2] == ("levels", (feature,))]
    gap, rest = np.flatnonzero(np.isin(model.owners, terms)), subset - {feature}
    if isinstance(basis, Categories):
        gap = gap[basis.codes == GAP]
    with_gap = sketch.evidence_of(np.append(sketch.columns(rest), gap))
    return with_gap - sketch.evidence(rest), sketch.evidence(subset) - with_gap


def periods(scores: Scores, subset: Subset) -> dict[int, Periods]:
    """Return the features that help in some periods and not in others, of those that were scored.

    One helps where its interval lies above zero. It fails where its interval lies under the share
    ``OVERLAP`` of what it adds in its best period.
    """
    found: dict[int, Periods] = {}
    if row_times(scores.objective) is None:
        return found
    parts = (each ^ subset for each in scores.scored)
    for (feature,) in sorted(tuple(part) for part in parts if len(part) == 1):
        adds = scores.by_fold(subset | {feature}, subset - {feature})
        little = OVERLAP * max(each.value for each in adds)
        helps = [number for number, each in enumerate(adds, 1) if each.low > 0]
        fails = [n for n, each in enumerate(adds, 1) if each.high < little and n not in helps]
        if helps and fails:
            found[feature] = Periods(helps, fails, len(adds))
    return found
