"""A stored model, evaluated row by row from what ``docs/formula.md`` says, without lonscope."""

import math

import numpy as np


def cell(feature, value):
    is_gap = value is None or value != value
    if feature["kind"] == "category":
        labels = feature["labels"]
        return -1 if is_gap else labels.index(value) if value in labels else len(labels)
    if is_gap:
        return 0 if feature["is_checkbox"] else None
    if value in feature["codes"]:
        return None
    low, high = (feature["is_bounded"] and feature["span"]) or (value, value)
    return min(max(value, low), high)


def cosine(basis, k, x):
    knots, last = basis["knots"], len(basis["knots"]) - 1

    def within(x):
        return math.cos(k * np.interp(x, knots, basis["phases"])) / k - basis["cosine_means"][k - 1]

    if knots[0] <= x <= knots[-1]:
        return within(x)
    end, other = (0, min(4, last)) if x < knots[0] else (last, max(last - 4, 0))
    slope = (within(knots[end]) - within(knots[other])) / (knots[end] - knots[other])
    return within(knots[end]) + slope * (x - knots[end])


def columns(kind, basis, x):
    if "codes" in basis:
        code = x if x in basis["codes"] else -2
        return [(code == c) - s for c, s in zip(basis["codes"], basis["shares"], strict=True)]
    if kind == "levels":
        return [(x is None) - basis["gaps"]]
    if kind == "line":
        return [0 if x is None else (x - basis["centre"]) / basis["spread"]]
    return [0 if x is None else cosine(basis, k + 1, x) for k in range(len(basis["cosine_means"]))]


def smooth(basis, x):
    kind = "cosines" if basis.get("cosine_means") else "line" if basis.get("spread") else "levels"
    return columns(kind, basis, x)[:4]


def additive(model, cells):
    row = []
    for term in model["terms"]:
        parts = [(model["bases"][j], cells[j]) for j in term["features"]]
        if term["kind"] == "pair":
            first, second = (smooth(*part) for part in parts)
            places = sorted(
                (max(j, k), j, k) for j in range(len(first)) for k in range(len(second))
            )
            own = [first[j] * second[k] for _, j, k in places]
        else:
            own = columns(term["kind"], *parts[0])
        row += [term["scale"] * each for each in own[: term["width"]]]
    return np.dot(model["weights"], [*row, 1])


def encoded(model, features, cells):
    is_category = [feature["kind"] == "category" for feature in features]
    numbers = [x for x, is_it in zip(cells, is_category, strict=True) if not is_it]
    row = [median if x is None else x for x, median in zip(numbers, model["medians"], strict=True)]
    if "centres" in model:
        row = list((np.array(row) - model["centres"]) / model["spreads"])
    labels = [x for x, is_it in zip(cells, is_category, strict=True) if is_it]
    row += [x == code for x, codes in zip(labels, model["codes"], strict=True) for code in codes]
    return np.atleast_1d(np.dot(model["model"]["weights"], row) + model["model"]["intercepts"])


def evaluate(document, row, time=None):
    """A value, a risk score, the chance of surviving the ``time``, or each class's chance."""
    features, model = document["inputs"]["features"], document["model"]
    cells = [cell(feature, row[feature["name"]]) for feature in features]
    if model["kind"] == "additive":
        eta, link = additive(model, cells), model["likelihood"]
    else:
        eta, model = encoded(model, features, cells), model["model"]
        link = model["kind"]
    if link == "logistic":
        odds, labels = np.exp([0, *eta] if len(eta) == 1 else eta), document["target"]["labels"]
        names = [labels[each] if labels else each for each in model["classes"]]
        return dict(zip(names, odds / odds.sum(), strict=True))
    if link == "cox":
        if time is None:
            return eta[0]
        steps = zip(model["baseline"]["times"], model["baseline"]["hazards"], strict=True)
        return math.exp(
            -[0, *(hazard for at, hazard in steps if at <= time)][-1] * math.exp(eta[0])
        )
    if link == "poisson":
        return model["output"]["mean"] * math.exp(eta[0])
    value = (
        model["output"]["centre"] + model["output"]["spread"] * eta[0]
        if link == "normal"
        else eta[0]
    )
    return {"log": math.exp, "log1p": math.expm1}.get(document["target"]["logarithm"], float)(value)
