"""A selection's surrogate, and the JSON in which a study stores it and a page carries it."""

import base64
import json
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression

from lonscope.selection import disclosure
from lonscope.selection.constants import FEW
from lonscope.selection.engine import Selection
from lonscope.selection.landscape import Evidence, Landscape
from lonscope.selection.questions import Surrogate
from lonscope.selection.sketch import BareSketch, Layout, Sketch, with_prior
from lonscope.selection.table import Subset
from lonscope.selection.targets import summed

#: A sketch of more numbers would make a page large and slow.
MOST_NUMBERS = 2**18


def surrogate_of(
    selection: Selection, recommended: Subset, sketch: Evidence | None = None
) -> Surrogate:
    """The selection's surrogate, on this ``sketch`` or else on its own."""
    choice, landscape = selection.choice, selection.landscape
    start = recommended if choice.small is None else choice.small
    # A subset's evidence falls with each idle feature, and its score hardly does.
    most = max(len(choice.best_scoring), len(recommended)) + 1
    most = most if sketch or choice.small is None else min(most, FEW)
    landscape = replace(landscape, sketch=sketch or landscape.sketch)
    scores = selection.scores
    scored = [s for s in scores.scored if len(s) <= most and not math.isnan(scores.known(s))]
    curve = _curve([(landscape.sketch.evidence(s), scores.known(s)) for s in scored] or [(0, 0)])
    landscape = replace(landscape, keep=landscape.keep | choice.added)
    tolerance = selection.criterion.mean_tolerance
    return Surrogate(landscape, recommended, start, selection.noise_price, curve, tolerance)


def _curve(points: list[tuple[float, float]]) -> tuple[list[float], list[float]]:
    """The centred isotonic regression of score on evidence (Oron and Flournoy 2017)."""
    evidence, places, counts = np.unique([x for x, _ in points], False, True, True)
    fit = isotonic_regression(np.bincount(places, [y for _, y in points]) / counts, weights=counts)
    centres = np.add.reduceat(evidence * counts, fit.blocks[:-1]) / fit.weights
    return centres.tolist(), fit.x[fit.blocks[:-1]].tolist()


def to_json(selection: Selection, recommended: Subset) -> str:
    """The selection's surrogate as JSON.

    With ``sketches`` if they can be passed on, and else with why they are ``absent``.
    """
    parts = selection.models.parts
    sketches = _to_pass_on(selection, [sketch for sketch, _ in parts])
    carried: dict[str, Any] = {"absent": sketches}
    if not isinstance(sketches, str):
        pairs = zip(sketches, parts, strict=True)
        carried = {"sketches": [_plain(sketch, counts) for sketch, (_, counts) in pairs]}
    surrogate = surrogate_of(selection, recommended, _carried(carried))
    landscape = surrogate.landscape
    subsets = {"recommended": recommended, "start": surrogate.start, "keep": landscape.keep}
    document = {name: sorted(each) for name, each in subsets.items()}
    return json.dumps(
        document
        | {"barred": sorted(landscape.barred), "synergies": list(map(sorted, landscape.synergies))}
        | {name: getattr(landscape, name) for name in ("price", "rate", "cap")}
        | {name: getattr(surrogate, name) for name in ("noise_price", "curve", "tolerance")}
        | {"columns": list(map(int, selection.table.columns))}
        | carried
    )


def from_json(text: str, selection: Selection) -> Surrogate:
    """The selection brings the costs, and the sketch if that was not stored."""
    stored = json.loads(text)
    keep, barred, recommended, start = (
        frozenset(stored[name]) for name in ("keep", "barred", "recommended", "start")
    )
    landscape = Landscape(
        _carried(stored) or selection.models.sketch,
        *(stored["price"], selection.costs, stored["cap"], stored["rate"], keep, barred),
        synergies=tuple(map(frozenset, stored["synergies"])),
    )
    return Surrogate(
        landscape, recommended, start, stored["noise_price"], stored["curve"], stored["tolerance"]
    )


def _to_pass_on(selection: Selection, sketches: Sequence[Sketch]) -> list[BareSketch] | str:
    """Each target's sketch without the rows that it would give away, or why there is none."""
    if (
        sum(len(each.cross_products) * len(each.design) ** 2 / 2 for each in sketches)
        > MOST_NUMBERS
    ):
        return "large"
    if selection.budget.expired:
        return "late"
    kept = disclosure.safe_rows(sketches, [part.rows for part in selection.objective.parts])
    if kept is None:
        return "revealing"
    return [
        each
        if own.all()
        else BareSketch(each.layout, *with_prior(each.reference.on(own), each.design))
        for each, own in zip(sketches, kept, strict=True)
    ]


def _plain(sketch: BareSketch, counts: np.ndarray | None) -> dict[str, Any]:
    """A sketch as plain values.

    ``moments`` has, for each output, the lower triangle of G by rows, and then b.
    """
    grams, cross_products = sketch.moments(np.arange(size := len(sketch.first)))
    moments = np.hstack([grams[:, *np.tril_indices(size)], cross_products]).astype("<f8")
    layout = {name: np.asarray(each).tolist() for name, each in sketch.layout._asdict().items()}
    return layout | {
        "outputs": len(cross_products),
        "counts": None if counts is None else counts.tolist(),
        "moments": base64.b64encode(moments.tobytes()).decode(),
    }


def _carried(stored: dict[str, Any]) -> Evidence | None:
    sketches = stored.get("sketches")
    return sketches and summed([(_bare(each), np.array(each["counts"])) for each in sketches])


def _bare(plain: dict[str, Any]) -> BareSketch:
    first, second = (np.array(plain[name], int) for name in ("first", "second"))
    layout = Layout(plain["features"], first, second, np.array(plain["penalties"]), plain["share"])
    outputs, size = plain["outputs"], len(first)
    moments = np.frombuffer(base64.b64decode(plain["moments"]), "<f8")
    rows, columns = np.tril_indices(size)
    triangles, cross_products = np.split(
        moments.reshape(outputs, len(rows) + size), [len(rows)], axis=1
    )
    grams = np.empty((outputs, size, size))
    grams[:, rows, columns] = grams[:, columns, rows] = triangles
    return BareSketch(layout, grams, cross_products.copy())
