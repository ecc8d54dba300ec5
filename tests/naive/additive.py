"""The additive model from its definition: matrices of rows by rows, and every fit from nothing."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import huber, log_softmax


def encoded(cells, categorical, train):
    """``line``, ``levels`` and ``cosines``, each rows by columns, for all rows."""
    nothing = np.empty((len(cells), 0))
    if categorical:
        codes = np.where(np.isnan(cells), -1, cells)
        rare = [(codes[train] == code).sum() < 5 for code in codes]
        if np.array(rare)[train].sum() >= 5:
            codes = np.where(rare, np.inf, codes)
        known = sorted(set(codes[train]), key=lambda code: (-(codes[train] == code).sum(), code))
        hot = np.array([codes == code for code in known], float).T
        levels = hot - hot[train].mean(axis=0) if len(known) > 1 else nothing
        return {"line": nothing, "levels": levels, "cosines": nothing}
    gap = np.isnan(cells)
    known = np.sort(cells[train][~gap[train]])
    parts = {"line": nothing, "levels": nothing, "cosines": nothing}
    if 0 < len(known) < len(train):
        parts["levels"] = (gap - gap[train].mean())[:, None]
    if len(set(known)) > 1:
        parts["line"] = np.where(gap, 0, (cells - known.mean()) / known.std())[:, None]
        knots = np.unique([known[round(i / 32 * (len(known) - 1))] for i in range(33)])
        count = min(16, len(knots) - 1, len(known) // 20) if len(knots) > 2 else 0
        ranks = np.array([(known < knot).sum() + (known <= knot).sum() for knot in knots])
        place = sum((v - v.min()) / (v.max() - v.min()) for v in (ranks, knots)) / 2
        k = np.arange(1, count + 1)
        cosines = np.cos(np.pi * np.interp(cells, knots, place)[:, None] * k) / k
        at_knots, outer = np.cos(np.pi * place[:, None] * k) / k, min(4, len(knots) - 1)
        for end, inner, rows in ((0, outer, cells < knots[0]), (-1, -1 - outer, cells > knots[-1])):
            slope = (at_knots[end] - at_knots[inner]) / (knots[end] - knots[inner])
            cosines[rows] += np.outer(cells[rows] - knots[end], slope)
        parts["cosines"] = np.where(
            gap[:, None], 0, cosines - cosines[train][~gap[train]].mean(axis=0)
        )
    return parts


def smoothest(parts):
    return next((parts[k] for k in ("cosines", "line") if parts[k].size), parts["levels"])[:, :4]


def block(term, features):
    """All the columns of a term's kind. ``features`` has each feature as ``encoded`` gives it."""
    if term.kind != "pair":
        return features[term.features[0]][term.kind]
    a, b = (smoothest(features[each]) for each in term.features)
    order = sorted(np.ndindex(a.shape[1], b.shape[1]), key=max)
    return np.array([a[:, j] * b[:, k] for j, k in order]).T


def design(terms, features):
    blocks = [block(term, features)[:, : term.width] * term.scale for term in terms]
    return np.hstack([features[0]["line"][:, :0], *blocks])


def likelihood(target, covariance, flat):
    """Of a normal target, with a flat prior on the weights of the columns ``flat``."""
    precision = np.linalg.inv(covariance)
    known = flat.T @ precision @ flat
    left = precision - precision @ flat @ np.linalg.solve(known, flat.T @ precision)
    sizes = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(known)[1]
    return -(target @ left @ target + sizes) / 2


def evidence(Z, targets, curvatures, shared=0, beside=None):
    """The log Bayes factor of the columns Z, whose weights are standard normal.

    ``shared`` is the covariance that rows have from being in one group.
    """
    ones = np.ones((len(Z), 1))
    flat, total = ones if beside is None else np.c_[ones, beside], 0
    for target, curvature in zip(targets, curvatures, strict=True):
        noise = np.diag(1 / curvature) + shared
        total += likelihood(target, noise + Z @ Z.T, flat) - likelihood(target, noise, flat)
    return total * (1 - 1 / len(targets) if len(targets) > 1 else 1)


def predictions(Z, y, train, classes, noise):
    """For all rows, from the weights that the training rows make likeliest."""
    X, outputs = np.c_[Z, np.ones(len(Z))], classes if classes > 2 else 1
    centre, spread = y[train].mean(), y[train].std()

    def chances(weights):
        logits = X @ weights.reshape(outputs, -1).T
        return log_softmax(logits if classes > 2 else np.c_[0 * logits, logits], axis=1)

    def loss(weights):
        prior = (weights.reshape(outputs, -1)[:, :-1] ** 2).sum() / 2
        if classes:
            return prior - chances(weights)[train, y[train]].sum()
        errors = ((y - centre) / spread - X @ weights)[train]
        return prior + huber(3, errors / np.sqrt(noise)).sum()

    weights = minimize(loss, np.zeros(outputs * X.shape[1]), method="BFGS", tol=1e-7).x
    if classes:
        return np.exp(chances(weights))
    fitted = X @ weights * spread
    return fitted + (y - fitted)[train].mean()
