"""Which features bear on the target at all, whether or not the others make them needless."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from lonscope.selection.constants import MISSES, SCAN, SMOOTH
from lonscope.selection.model import Model
from lonscope.selection.table import Subset


class Relations(NamedTuple):
    related: Subset
    #: For some of those: the ``relevant`` features that it clearly goes with, the closest first.
    carriers: dict[int, list[int]]


def relations(models: Sequence[Model], relevant: Subset, error_rate: float) -> Relations:
    """Return the features that are related to any target, at the error rate that those share."""
    related, carriers = relevant, dict[int, list[int]]()
    for model in models:
        found = _relations(model, relevant, error_rate / len(models))
        related |= found.related
        carriers |= {j: each for j, each in found.carriers.items() if not carriers.get(j)}
    return Relations(related, carriers)


def _relations(model: Model, relevant: Subset, error_rate: float) -> Relations:
    """Return the features that depend on the target, or on those that are known to be ``relevant``.

    Such a feature says something of the target beside some subset, and so is at least weakly
    relevant (Kohavi and John 1997). That holds also for a mixture of features that only act
    together, which alone says nothing.

    Each smooth column of a feature is tested against the target, the relevant features' fit, and
    the smooth columns of the ``SCAN`` strongest of those. The least p-value, times their number, is
    the feature's. False discoveries are held to ``error_rate`` (Benjamini and Hochberg 1995).
    """
    family, outline = model.training.family, model.outline
    strengths = model.sketch.flips(relevant).round(3)
    anchors = sorted(sorted(relevant), key=strengths.__getitem__)[:SCAN]
    constant = family.slopes(family.constant(), family.noise(family.constant(), 0))
    of_target = [constant.gradients, *([model.predictor(model.fit(relevant))] if relevant else [])]
    of_anchors = outline.smooth_of(anchors).transpose(1, 0, 2).reshape(-1, outline.lines.rows)
    partners = np.concatenate([*of_target, of_anchors], dtype=np.float32)
    partners -= partners.mean(axis=1, keepdims=True)
    smooth, is_present = outline.smooth, outline.squared.sums() > 0
    scores = np.zeros((len(smooth), len(partners)), np.float32)
    for part in smooth.parts(np.flatnonzero(is_present)):
        scores[part] = _z_scores(smooth[part], partners, model.training.units)
    scores = scores.reshape(SMOOTH - 1, -1, len(partners)).max(axis=0)
    tests = is_present.reshape(SMOOTH - 1, -1).sum(axis=0) * partners.any(axis=1).sum()
    chances = (2 * ndtr(-scores.astype(float)) * np.maximum(tests, 1)[:, None]).clip(max=1)
    others = np.setdiff1d(np.arange(len(scores)), list(relevant))
    is_found = false_discovery_control(chances[others].min(axis=1)) <= error_rate
    shape = len(scores), len(anchors), SMOOTH - 1
    closeness = scores[:, len(partners) - len(of_anchors) :].reshape(shape).max(axis=2).round(3)
    is_clear = chances[:, len(partners) - len(of_anchors) :].reshape(shape).min(axis=2) < error_rate
    carriers = {
        j: [anchors[k] for k in np.argsort(-closeness[j], kind="stable") if is_clear[j, k]][:MISSES]
        for j in others[is_found].tolist()
    }
    return Relations(relevant.union(carriers), carriers)


def _z_scores(columns: np.ndarray, partners: np.ndarray, units: np.ndarray | None) -> np.ndarray:
    """For each centred column x and partner g: |Σxg| over its standard deviation.

    That is the larger of the one under independence, and √Σ(xg)², under which a few rows can never
    reach a large z. Where rows come in ``units``, the products are first summed within each.
    """
    squares, of_partners = columns**2, partners**2
    if units is None:
        spread = squares @ of_partners.T
    else:
        rows = np.arange(len(units))
        sums = (sparse.csr_array((each, (units, rows))) @ columns.T for each in partners)
        spread = np.array([(each**2).sum(axis=0) for each in sums]).T
    spread = np.maximum(spread, np.outer(squares.mean(axis=1), of_partners.sum(axis=1)))
    return abs(columns @ partners.T) / np.sqrt(spread + 1e-12)
