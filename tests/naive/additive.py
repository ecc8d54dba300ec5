"""The additive model from its definition: dense matrices, and every fit from nothing."""

import itertools
import math

import numpy as np
from scipy.special import softmax

SCALES = [0.02 * 2.5**step for step in range(7)]


def encoded(cells, categorical, train):
    """``line``, ``levels`` and ``waves``, each rows by columns, for all rows."""
    nothing = np.empty((len(cells), 0))
    if categorical:
        codes = np.where(np.isnan(cells), -1, cells)
        known = sorted(set(codes[train]), key=lambda code: (-(codes[train] == code).sum(), code))
        hot = np.array([codes == code for code in known], float).T
        levels = hot - hot[train].mean(axis=0) if len(known) > 1 else nothing
        return {"line": nothing, "levels": levels, "waves": nothing}
    gap = np.isnan(cells)
    known = np.sort(cells[train][~gap[train]])
    parts = {"line": nothing, "levels": nothing, "waves": nothing}
    if 0 < len(known) < len(train):
        parts["levels"] = (gap - gap[train].mean())[:, None]
    if len(set(known)) > 1:
        parts["line"] = np.where(gap, 0, (cells - known.mean()) / known.std())[:, None]
        knots = np.unique([known[round(i / 32 * (len(known) - 1))] for i in range(33)])
        count = min(16, len(knots) - 1, len(known) // 20) if len(knots) > 2 else 0
        ranks = np.array([(known < knot).sum() + (known <= knot).sum() for knot in knots])
        place = sum((v - v.min()) / (v.max() - v.min()) for v in (ranks, knots)) / 2
        k = np.arange(1, count + 1)
        waves = np.cos(np.pi * np.interp(cells, knots, place)[:, None] * k) / k
        parts["waves"] = np.where(gap[:, None], 0, waves - waves[train][~gap[train]].mean(axis=0))
    return parts


def smoothest(parts):
    return next((parts[k] for k in ("waves", "line") if parts[k].size), parts["levels"])[:, :4]


class Solved:
    """Weights with a standard normal prior, but for the intercept in the last column."""

    def __init__(self, X, y, classes, noise):
        width = X.shape[1]
        prior = np.diag([1.0] * (width - 1) + [0])
        if classes:
            outputs, hot = classes - 1, np.eye(classes)[y]
            prior = np.kron(np.eye(outputs) - (outputs > 1) / classes, prior)
            w = np.zeros(outputs * width)
            for step in range(80):
                p = softmax(np.c_[np.zeros(len(y)), X @ w.reshape(outputs, width).T], axis=1)
                rows = [
                    np.kron(np.diag(q) - np.outer(q, q), np.outer(x, x))
                    for q, x in zip(p[:, 1:], X, strict=True)
                ]
                H = sum(rows) + prior
                move = np.linalg.solve(H, ((hot - p)[:, 1:].T @ X).ravel() - prior @ w)
                w += move / (1 + (step < 5))
                if np.abs(move).max() < 1e-10:
                    break
            first = int(outputs == 1)
            self.residuals, self.curvatures = (hot - p).T[first:], (p * (1 - p)).T[first:]
        else:
            H, used = X.T @ X / noise + prior, y
            for _ in range(4):
                w, fitted_to = np.linalg.solve(H, X.T @ used / noise), used
                errors = y - X @ w
                limit = max(
                    3 * np.sqrt((errors**2).mean()), np.sort(abs(errors))[int(0.99 * len(y))]
                )
                used = X @ w + errors.clip(-limit, limit)
        self.w, self.norm = w.reshape(-1, width), w @ prior @ w
        self.freedom = len(self.w) * (width - 1) - np.trace(np.linalg.solve(H, prior))
        if not classes:
            errors = fitted_to - X @ w
            noise = errors @ errors / (len(y) - 1 - self.freedom)
            self.residuals, self.curvatures = [errors / noise], [np.full(len(y), 1 / noise)]
        self.noise = noise


def evidence(beside, whole, count, solved):
    """The best log Bayes factor for so many of the columns, and its scale."""
    block = whole[:, :count]
    own, totals = np.c_[np.ones(len(block)), beside], np.zeros(len(SCALES))
    for r, w in zip(solved.residuals, solved.curvatures, strict=True):
        lengths = (whole**2).sum(axis=1)
        inflation = max(1, lengths @ r**2 / (lengths @ w))
        r, w = r / inflation, w / inflation
        known = own.T * w @ own + 1e-6 * np.eye(own.shape[1])
        share = np.linalg.solve(known, own.T * w @ block)
        g, H = block.T @ r - share.T @ own.T @ r, block.T * w @ (block - own @ share)
        for i, scale in enumerate(SCALES):
            A = H + np.eye(len(H)) / scale**2
            totals[i] += (g @ np.linalg.solve(A, g) - np.linalg.slogdet(A * scale**2)[1]) / 2
    return totals.max() * _share(solved), SCALES[totals.argmax()]


def _share(solved):
    count = len(solved.residuals)
    return (count - 1) / count if count > 1 else 1


def _square(a, b, solved):
    slopes = zip(solved.residuals, solved.curvatures, strict=True)
    return _share(solved) * sum((a * b @ r) ** 2 / ((a * b) ** 2 @ w + 1) for r, w in slopes)


def predictions(dataset, fold, columns):
    """For the fold's test rows, and the kinds of term that the model took beside its lines."""
    train, test = fold
    classes, y = len(dataset.classes), dataset.y[train]
    centre, spread = (0, 1) if classes else (y.mean(), y.std())
    y = y if classes else (y - centre) / spread
    features = [encoded(dataset.matrix[:, c], dataset.categorical[c], train) for c in columns]
    ones = np.ones((len(dataset.y), 1))
    lines, scale, terms = np.hstack([ones[:, :0], *(f["line"] for f in features)]), 2.5, {}

    def design():
        return np.hstack([lines * scale, *terms.values(), ones])

    solved = Solved(design()[train], y, classes, 1.0)
    for _ in range(2 if lines.size else 0):
        scale = math.sqrt((solved.norm * scale**2 + 2.5**2) / (solved.freedom + 1))
        solved = Solved(design()[train], y, classes, solved.noise)

    def candidates(kind):
        if kind != "pair":
            for j, f in enumerate(features):
                yield j, f["line"], f[kind], 2 if kind == "waves" or f["line"].size else 0
            return
        usable = {j: smoothest(f) for j, f in enumerate(features) if smoothest(f).size}
        bar = 2 + math.log(max(1, math.comb(len(usable), 2)))
        for (i, a), (j, b) in itertools.combinations(usable.items(), 2):
            coarse = itertools.product(a.T[:3], b.T[:3])
            if max(_square(u[train], v[train], solved) for u, v in coarse) > 2 * bar:
                order = sorted(np.ndindex(a.shape[1], b.shape[1]), key=max)
                block = np.array([a[:, u] * b[:, v] for u, v in order]).T
                yield (i, j), np.c_[a[:, :3], b[:, :3]], block, bar

    taken = {}
    for kind in ["levels", "waves", "pair"] * 2:
        count = len(terms)
        for key, beside, whole, bar in candidates(kind):
            start, width = taken.get((kind, key), 0), whole.shape[1]
            beside, rest = np.c_[beside, whole[:, :start]][train], whole[train, start:]
            stops = [width] if kind == "levels" else sorted({min(4, width), min(9, width), width})
            tried = {s: evidence(beside, rest, s - start, solved) for s in stops if s > start}
            if tried and max(tried.values())[0] > bar:
                stop = taken[kind, key] = max(tried, key=tried.get)
                terms[kind, key, stop] = whole[:, start:stop] * tried[stop][1]
        if len(terms) > count:
            solved = Solved(design()[train], y, classes, solved.noise)
    outputs, kinds = design()[test] @ solved.w.T, {kind for kind, _ in taken}
    if classes:
        return softmax(np.c_[np.zeros(len(test)), outputs], axis=1), kinds
    return outputs[:, 0] * spread + centre, kinds
