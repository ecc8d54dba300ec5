"""Write what a user of this release would keep: pickles, and a dump with its studies' summaries.

Run once for each release, with a new folder as LONSCOPE_HOME. The files are never written again.
Use the environment that tools/check_lowest.sh makes: the pickles hold scikit-learn's own objects,
which do not work in an older scikit-learn than the one that wrote them.
"""

import json
import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import lonscope
from lonscope import LONSelector
from lonscope.cli import main
from lonscope.record import SCHEMA_VERSION

random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(90, 3)), columns=["age", "weight", "pulse"]).round(3)
amount = 2 * X.age + 2 * X.weight + random.normal(size=90)
outcome = np.where(amount > 0, "ill", "well")
messy = X.assign(pulse=X.pulse.mask(X.index % 9 == 0), ward=random.choice(["east", "west"], 90))

CASES = {
    "additive": (LONSelector("additive", costs={"age": 2}), messy, outcome),
    "logistic": (LONSelector(), messy, outcome),
    "ridge": (LONSelector(sampler="ils", runs=3, patience=3, cv=KFold(3)), X, amount),
    "knn": (LONSelector("knn", keep=["age"]), X, outcome),
    "estimator": (
        LONSelector(DecisionTreeClassifier(max_depth=3), cv=2, scoring=make_scorer(accuracy_score)),
        X,
        outcome,
    ),
}


def held(selector, table, y):
    """A fitted pipeline, its input, and what it then answered."""
    last = LinearRegression() if y is amount else LogisticRegression()
    pipeline = make_pipeline(selector, last).fit(table, y)
    return {
        "pipeline": pipeline,
        "X": table.to_dict("list"),
        "y": y.tolist(),
        "selected": selector.get_feature_names_out().tolist(),
        "predicted": pipeline.predict(table).tolist(),
        "optima": selector.lon_.optima.set_index("bits").fitness.to_dict(),
    }


def models():
    """Fitted models of each kind, their input, and what they then predicted."""
    tree = DecisionTreeClassifier(max_depth=3)
    kinds = {
        "additive": (outcome, {}),
        "knn": (outcome, {"model": "knn"}),
        "estimator": (outcome, {"model": tree}),
        "logarithm": (np.exp(amount), {"model": "ridge", "log_target": True}),
        "survival": (np.exp(-amount), {"event": X.pulse < 1}),
        "counts": (np.exp(amount / 3).round(), {"task": "counts"}),
        "targets": (pd.DataFrame({"amount": amount, "outcome": outcome}), {}),
    }
    for kind, (y, settings) in kinds.items():
        model = lonscope.select(messy, y, store=False, **settings).model(list(messy))
        predicted = pd.DataFrame(model.predict(messy)).to_dict("list")
        yield kind, {"model": model, "X": messy.to_dict("list"), "predicted": predicted}


def unsaved():
    """A study that no server has seen, the text of its study.json, and what it then answered."""
    study = lonscope.select(messy, outcome, store=False, name="unsaved")
    study.validate(messy, outcome)
    with TemporaryDirectory() as folder:
        study.report(folder)
        text = Path(folder, "study.json").read_text(encoding="utf-8")
    return {
        "study": study,
        "file": text,
        "X": messy.to_dict("list"),
        "y": outcome.tolist(),
        "summary": study.summary(),
        "formula": study.formula("json"),
        "predicted": study.model().predict_proba(messy).tolist(),
    }


def studies():
    """Of frames, so that the dump holds no path."""
    penguins = pd.read_csv(Path(__file__).parents[2] / "examples" / "penguins.csv")
    panels = {"callipers": {"features": ["bill_length_mm", "bill_depth_mm"], "cost": 5}}
    priced = lonscope.select(penguins, "species", name="priced", panels=panels)
    priced.best(exclude="island")
    lonscope.run(penguins, "sex", name="sampled", runs=3, patience=10, transitions="all")
    lonscope.run(penguins, "sex", name="bare", edges="basin", analyses=False)
    cut = lonscope.run(penguins, "sex", name="cut", sampler="ils", time_limit=0.2)
    assert cut.status == "time_limited"
    lonscope.select(penguins, target=["species", "sex"], name="targets")
    sexes = lonscope.select(penguins[penguins.year < 2009], "sex", drop="year", name="validated")
    sexes.validate(penguins[penguins.year == 2009], by="island")
    lonscope.run(
        penguins[["species", "island", "sex", "body_mass_g"]].dropna(),
        fitness="body_mass_g",
        name="configurations",
    )
    return {name: lonscope.load(name).summary() for name in lonscope.studies().study}


if __name__ == "__main__":
    file = Path(__file__).with_name(f"version{SCHEMA_VERSION}")
    pickled = {name: held(*case) for name, case in CASES.items()}
    pickled |= {"models": dict(models()), "unsaved": unsaved()}
    with file.with_suffix(".pickle").open("xb") as stream:
        pickle.dump(pickled, stream)
    file.with_suffix(".json").write_text(json.dumps(studies(), indent=1) + "\n")
    main(["db", "dump", str(file.with_suffix(".dump"))])
    main(["db", "stop"])
