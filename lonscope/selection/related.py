"""Which features bear on the target at all, whether or not the others make them needless."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from lonscope.selection.constants import MISSES, SCAN, SMOOTH
from lonscope.selection.design import chunks
from lonscope.selection.encoding import Encoding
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
    (encoding, family, _), count = model.training, model.sketch.features
    strengths = model.sketch.flips(relevant).round(3)
    anchors = sorted(sorted(relevant), key=strengths.__getitem__)[:SCAN]
    constant = family.derivatives(family.constant(), family.noise(family.constant(), 0))
    of_target = [constant.gradients, *([model.predictor(model.fit(relevant))] if relevant else [])]
    scores = _z_scores(model, np.concatenate(of_target), np.array(anchors, int))
    widths = encoding.bases.smooth_widths.clip(max=SMOOTH - 1)
    tests = widths * (sum(map(len, of_target)) + widths[anchors].sum())
    chances = (2 * ndtr(-scores) * np.maximum(tests, 1)[:, None]).clip(max=1)
    others = np.setdiff1d(np.arange(count), list(relevant))
    is_found = false_discovery_control(chances[others].min(axis=1)) <= error_rate
    shape, first = (count, len(anchors), SMOOTH - 1), sum(map(len, of_target))
    closeness = scores[:, first:].reshape(shape).max(axis=2).round(3)
    is_clear = chances[:, first:].reshape(shape).min(axis=2) < error_rate
    carriers = {
        j: [anchors[k] for k in np.argsort(-closeness[j], kind="stable") if is_clear[j, k]][:MISSES]
        for j in others[is_found].tolist()
    }
    return Relations(relevant.union(carriers), carriers)


def _z_scores(model: Model, targets: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """By feature and partner g: the largest |Σxg| over its standard deviation, of a smooth x.

    The partners are the ``targets``, and the ``anchors``' smooth columns. The variance is that
    under independence, or if larger Σ(xg)², under which a few rows can never reach a large z. Where
    rows come in units, the products are first summed within each.
    """
    (encoding, _, units), targets = model.training, targets - targets.mean(axis=1, keepdims=True)

    def partners(block: Encoding, own: np.ndarray) -> np.ndarray:
        return np.concatenate([own, *block.smooth(anchors)], dtype=np.float32)

    def vectors(block: Encoding, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (g := partners(block, own)), np.vstack([g**2, np.ones(len(block.rows))])

    products, spreads = model.screen.sums(vectors, targets)
    lengths = encoding.sum(lambda block, own: (partners(block, own) ** 2).sum(1, float), targets)
    spread, independent = spreads[:-1], np.multiply.outer(lengths, spreads[-1] / targets.shape[1])
    if units is not None:
        rows = np.arange(len(units))
        members = [sparse.csr_array((g, (units, rows))) for g in partners(encoding, targets)]
        for some in chunks(np.arange(spread.shape[1]), len(rows)):
            columns = np.ascontiguousarray(encoding.smooth(some).transpose(2, 0, 1))
            for own, each in zip(spread, members, strict=True):
                sums = each @ columns.reshape(len(rows), -1)
                own[some] = (sums**2).sum(axis=0).reshape(len(some), -1)
    return (abs(products) / np.sqrt(np.maximum(spread, independent) + 1e-12)).max(axis=2).T
