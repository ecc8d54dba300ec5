"""Credible sets: the features among which the one that does a chosen feature's work lies."""

import numpy as np
from scipy.special import logsumexp, softmax

from lonscope.selection.constants import PURITY
from lonscope.selection.sketch import Sketch
from lonscope.selection.table import Subset
from lonscope.selection.targets import Models

#: A set's members with the probability of each, the likeliest first.
Credible = dict[int, float]


def credible_sets(models: Models, subset: Subset, error_rate: float) -> dict[int, Credible]:
    """Return the credible set of each feature that has one (Wang and others 2020).

    The rest of the subset is taken as given, with one more feature to do this one's work, each as
    likely as any other. Its posterior is then the softmax of the evidence over the swaps. The set
    has the feature and the likeliest, until they reach 1 − ``error_rate``; equals go in together.
    It counts only if some feature in that place is likelier than none, and its members are alike.

    A cause can be clear and yet too slight to recommend. So the subset first takes in the feature
    with the most evidence, for as long as noise could not have that much and it would have a set.
    """
    sketch = models.sketch
    while len(subset) < sketch.features:
        evidence = sketch.flips(subset).copy()
        evidence[list(subset)] = -np.inf
        best = int(evidence.round(3).argmax())
        is_clear = logsumexp(evidence) > np.log(sketch.features / error_rate)
        if not (is_clear and _likeliest(models, best, evidence, error_rate)):
            break
        subset |= {best}
    found, chosen = {}, sorted(subset)
    for feature, changes in zip(chosen, sketch.swaps(subset) if subset else (), strict=True):
        evidence = changes.copy()
        evidence[chosen], evidence[feature] = -np.inf, 0
        if logsumexp(evidence) - sketch.flips(subset)[feature] > np.log(sketch.features):
            found[feature] = _likeliest(models, feature, evidence, error_rate)
    return {feature: members for feature, members in found.items() if members}


def _likeliest(models: Models, feature: int, evidence: np.ndarray, error_rate: float) -> Credible:
    """The set, from each feature's evidence in this one's place; empty if they are not alike."""
    chances = softmax(evidence.round(3))
    order = np.argsort(-chances, kind="stable")
    last = chances[order].cumsum()[:-1].searchsorted(1 - error_rate)
    members = order[(chances[order] >= chances[order[last]]) | (order == feature)].tolist()
    return {each: float(chances[each]) for each in members} if are_alike(models, members) else {}


def are_alike(models: Models, features: list[int]) -> bool:
    """Return whether every two features' effects have a correlation of at least ``PURITY``.

    An effect is what a feature alone predicts. So for two lines this is their columns' correlation,
    and a category can be like a number.
    """
    effects: list[np.ndarray] = []
    for feature in features if len(features) > 1 else ():
        effect = np.concatenate([_effect(model.sketch, feature) for model in models.each])
        effect /= np.linalg.norm(effect) or 1
        if any(abs(other @ effect) < PURITY for other in effects):
            return False
        effects.append(effect)
    return True


def _effect(sketch: Sketch, feature: int) -> np.ndarray:
    columns = sketch.design.take(sketch.columns(frozenset([feature])))
    grams, cross_products = sketch.reference.moments(columns)
    weights = np.linalg.solve(grams + np.eye(len(columns)), cross_products[..., None])[..., 0]
    return columns.combined(weights).ravel()
