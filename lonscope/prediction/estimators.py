"""An estimator as data, and back again, whether it is fitted or not.

Each of lonscope's own parts becomes a dict of its ``kind`` and its numbers. Only an estimator of
the user's stays the object that it is, which a pickle can hold and JSON cannot.
"""

import json
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from lonscope.fitness import knn
from lonscope.fitness.estimator.boosters import Relabelled
from lonscope.fitness.estimator.variants import behind_reframing, reframing_of
from lonscope.fitness.knn.points import Rules
from lonscope.fitness.pipeline import GAP, Encoder, prepared
from lonscope.runtime.plain import plain
from lonscope.selection import families
from lonscope.selection.baseline import Baseline
from lonscope.selection.basis import Basis, Categories, Numbers
from lonscope.selection.estimators import (
    Additive,
    AdditiveClassifier,
    AdditiveCox,
    AdditiveRegressor,
)
from lonscope.selection.fitting import Fit
from lonscope.selection.terms import Term

Data = dict[str, Any]

#: By the name of its likelihood: an additive model, and its family.
_ADDITIVE: dict[str, tuple[type[Additive], type[families.Family]]] = {
    "normal": (AdditiveRegressor, families.Gaussian),
    "poisson": (AdditiveRegressor, families.Poisson),
    "logistic": (AdditiveClassifier, families.Logistic),
    "cox": (AdditiveCox, families.Cox),
}
_LINEAR = {"logistic": LogisticRegression, "ridge": Ridge}


def as_data(model: Any) -> Data:
    if isinstance(model, Additive):
        return _additive(model)
    if isinstance(model, Pipeline) and isinstance(model[0], Encoder):
        return _encoded(model[0], model[1])
    if reframing := reframing_of(model):
        return {"kind": "reframed", **reframing, "model": as_data(model[1])}
    if isinstance(model, Relabelled):
        inner = getattr(model, "estimator_", model.estimator)
        return {"kind": "relabelled", **_classes(model), "model": as_data(inner)}
    if isinstance(model, knn.Neighbours):
        state = vars(model) | {"rules": model.rules._asdict()}
        return {"kind": "neighbours", "state": state}
    if getattr(model, "n_features_in_", None) == 0:
        value = model.class_prior_ if hasattr(model, "classes_") else model.constant_[0]
        return {"kind": "constant", **_classes(model), "value": value.tolist()}
    return {"kind": "own", "estimator": model}


def from_data(data: Data) -> Any:
    match data["kind"]:
        case "additive":
            return _additive_from(data)
        case "encoded":
            return _encoded_from(data)
        case "reframed":
            return behind_reframing(from_data(data["model"]), data["renamed"], data["blank"])
        case "relabelled":
            return _relabelled_from(data)
        case "neighbours":
            rules = Rules(**data["state"]["rules"])
            model = knn.neighbours(rules, data["state"]["categorical"])
            model.__dict__.update(data["state"], rules=rules)
            return model
        case "constant" if "classes" in data:
            nothing = np.empty((len(data["classes"]), 0))
            return DummyClassifier().fit(nothing, data["classes"], data["value"])
        case "constant":
            return DummyRegressor().fit(np.empty((1, 0)), data["value"])
    return data["estimator"]


def _classes(model: Any) -> Data:
    return {"classes": model.classes_.tolist()} if hasattr(model, "classes_") else {}


def _additive(model: Additive) -> Data:
    names = [name for name, (kind, _) in _ADDITIVE.items() if isinstance(model, kind)]
    terms = model.fit_.terms if hasattr(model, "fit_") else model.terms
    data: Data = {
        "kind": "additive",
        "likelihood": names[-1] if model.counts else names[0],
        "categorical": list(model.categorical),
        "penalty": model.penalty,
        "noise": model.noise,
        "terms": None if terms is None else [Term(*term)._asdict() for term in terms],
    }
    if hasattr(model, "fit_"):
        data |= _classes(model) | {
            "bases": [basis._asdict() for basis in model.bases_.values()],
            "weights": model.fit_.weights,
            "output": vars(model.family_),
        }
    if isinstance(model, AdditiveCox) and model.baseline_:
        data["baseline"] = model.baseline_._asdict()
    return plain(data)


def _additive_from(data: Data) -> Additive:
    kind, family = _ADDITIVE[data["likelihood"]]
    terms = [Term(**term | {"features": tuple(term["features"])}) for term in data["terms"] or ()]
    is_given = data["terms"] is not None and not data["penalty"]
    model = kind(
        categorical=tuple(data["categorical"]),
        penalty=data["penalty"],
        counts=family is families.Poisson,
        terms=tuple(map(tuple, terms)) if is_given else None,
        noise=data["noise"],
    )
    if "weights" in data:
        model.fit_ = Fit(tuple(terms), np.array(data["weights"], float), data["noise"])
        model.bases_ = dict(enumerate(map(_basis_from, data["bases"])))
        model.family_ = family.predicting_by(data["output"])
    if isinstance(model, AdditiveCox) and (own := data.get("baseline")):
        model.baseline_ = Baseline(np.array(own["times"]), np.array(own["hazards"]), own["last"])
    return _with_classes(model, data)


def _basis_from(data: Data) -> Basis:
    if "codes" in data:
        return Categories(np.array(data["codes"], float), np.array(data["shares"], np.float32))
    arrays: Data = {
        name: np.array(data[name], float) for name in ("knots", "phases", "cosine_means")
    }
    return Numbers(**data | arrays)


def _encoded(encoder: Encoder, model: Any) -> Data:
    data = {"kind": "encoded", "categorical": list(encoder.categorical), "scale": encoder.scale}
    if hasattr(encoder, "medians_"):
        codes = [np.where(seen == GAP, -1, seen) for seen in encoder.categories_]
        data |= {"medians": encoder.medians_, "codes": codes}
        data |= {"sparse": True} if encoder.is_sparse_ else {}
        if encoder.scaler_ is not None:
            data |= {"centres": encoder.scaler_.mean_, "spreads": encoder.scaler_.scale_}
    return plain(data) | {"model": _linear(model) or as_data(model)}


def _encoded_from(data: Data) -> Pipeline:
    inner = data["model"]
    model = _linear_from(inner) if inner["kind"] in _LINEAR else from_data(inner)
    pipeline = prepared(model, data["categorical"], data["scale"])
    if "medians" in data:
        encoder = pipeline[0]
        encoder.is_sparse_ = data.get("sparse", False)
        encoder.medians_, encoder.scaler_ = np.array(data["medians"], float), None
        encoder.categories_ = [np.where(np.less(seen, 0), GAP, seen) for seen in data["codes"]]
        if "centres" in data:
            encoder.scaler_ = scaler = StandardScaler()
            scaler.mean_, scaler.scale_ = np.array(data["centres"]), np.array(data["spreads"])
    return pipeline


def _linear(model: Any) -> Data | None:
    """A logistic or ridge regression as data; None if JSON cannot hold its parameters."""
    kind = next((name for name, each in _LINEAR.items() if type(model) is each), None)
    if kind is None:
        return None
    usual = type(model)().get_params()
    given = {
        key: each for key, each in model.get_params().items() if repr(each) != repr(usual[key])
    }
    if repr(json.loads(json.dumps(given := plain(given), default=str))) != repr(given):
        return None
    data = {"kind": kind, "parameters": given, **_classes(model)}
    if hasattr(model, "coef_"):
        data |= plain({"weights": model.coef_, "intercepts": model.intercept_})
    return data


def _linear_from(data: Data) -> Any:
    model = _LINEAR[data["kind"]](**data["parameters"])
    if "weights" in data:
        model.coef_, model.intercept_ = np.array(data["weights"]), np.array(data["intercepts"])
        model.n_features_in_ = model.coef_.shape[-1]
    return _with_classes(model, data)


def _relabelled_from(data: Data) -> Relabelled:
    model = Relabelled(inner := from_data(data["model"]))
    if "classes" in data:
        model.estimator_ = inner
    return _with_classes(model, data)


def _with_classes(model: Any, data: Data) -> Any:
    if "classes" in data:
        model.classes_ = np.array(data["classes"])
    return model
