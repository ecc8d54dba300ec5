"""Real LightGBM, XGBoost and CatBoost, and other models that refer to their columns."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from lonscope import LONSelector
from lonscope.errors import InputError
from tests.fitness.samples import built, table

random = np.random.default_rng(0)
X = pd.DataFrame({"noise": random.normal(size=160), "ward": random.integers(4, size=160)})
X["dose"] = random.normal(size=160)
SIGNAL = X.dose + X.ward % 2 + random.normal(size=160) / 2
Y = (SIGNAL > 0.5).to_numpy(dtype=int)
TEXT = X.assign(ward=X.ward.map(dict(enumerate("nesw"))))
WARD, DOSE = 0b010, 0b001


def lightgbm(**options):
    return LGBMClassifier(n_estimators=4, min_child_samples=5, n_jobs=1, **options)


def xgboost(**options):
    return XGBClassifier(n_estimators=4, max_depth=3, n_jobs=1, **options)


def catboost(**options):
    return CatBoostClassifier(iterations=4, depth=3, thread_count=1, random_seed=0, **options)


def boosting(**options):
    return HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=5, **options)


def forest(**options):
    return RandomForestClassifier(3, random_state=0, **options)


def halves(model, frame=X, y=Y, **options):
    return built(table(frame, y), model=model, split="halves", **{"metric": "roc_auc"} | options)


def by_hand(model, frame):
    """The probabilities of a model that is given just these columns."""
    return model.fit(frame[:80], Y[:80]).predict_proba(frame[80:])


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("make", "key", "given", "meant"),
    [
        (boosting, "monotonic_cst", {"noise": 1, "dose": -1}, [0, -1]),
        (boosting, "monotonic_cst", [1, 0, -1], [0, -1]),
        (boosting, "categorical_features", [1], [0]),
        (boosting, "categorical_features", [False, True, False], [0]),
        (boosting, "interaction_cst", [{0, 1}, {2}], [{0}, {1}]),
        (forest, "monotonic_cst", [1, 0, -1], [0, -1]),
        (lightgbm, "categorical_feature", [1], [0]),
        (lightgbm, "monotone_constraints", "1,0,-1", [0, -1]),
        (lightgbm, "interaction_constraints", [[0, 1], [2]], [[0], [1]]),
        (xgboost, "monotone_constraints", (-1, 1), (1, 0)),
        (xgboost, "monotone_constraints", "(1,0,-1)", (0, -1)),
        (xgboost, "interaction_constraints", [["noise", "ward"], ["dose"]], "[[0], [1]]"),
        (xgboost, "interaction_constraints", "[[0, 1], [2]]", "[[0], [1]]"),
        (catboost, "cat_features", [1], [0]),
        (catboost, "monotone_constraints", {0: 1, 2: -1}, [0, -1]),
    ],
)
def test_a_parameter_follows_its_columns(make, key, given, meant):
    objective = halves(make(**{key: given}))
    expected = by_hand(make(**{key: meant}), X[["ward", "dose"]])
    np.testing.assert_allclose(objective.predictions(WARD | DOSE)[0], expected, atol=1e-6)
    narrower = objective.on(objective.dataset.select([1, 2]), objective.folds)
    narrower = pickle.loads(pickle.dumps(narrower))
    np.testing.assert_allclose(narrower.predictions(0b11)[0], expected, atol=1e-6)
    assert np.isfinite([objective.score(single) for single in (0b100, WARD, DOSE)]).all()


def ordinal():
    return OrdinalEncoder(categories=[list("nesw")])


@pytest.mark.parametrize(
    ("model", "frame", "meant"),
    [
        (catboost(cat_features=["ward"]), TEXT, catboost()),
        (make_pipeline(FunctionTransformer(), catboost(cat_features=["ward"])), TEXT, catboost()),
        (GridSearchCV(catboost(cat_features=("ward",)), {}, cv=2), TEXT, catboost()),
        (
            make_pipeline(StandardScaler(), boosting(monotonic_cst=[-1, 0, 1])),
            X,
            boosting(monotonic_cst=[1]),
        ),
        (GridSearchCV(xgboost(), {"monotone_constraints": [(-1,)]}, cv=2), X, xgboost()),
        (
            make_pipeline(
                make_column_transformer((ordinal(), [1]), remainder="passthrough"),
                boosting(categorical_features=[0]),
            ),
            TEXT,
            boosting(),
        ),
        (
            make_pipeline(
                make_column_transformer((make_column_transformer(("passthrough", [1])), [0, 2])),
                boosting(),
            ),
            X,
            boosting(),
        ),
        (
            make_pipeline(FunctionTransformer(lambda X: X[["noise", "dose"]]), boosting()),
            X,
            boosting(),
        ),
        (make_pipeline(PCA(2), boosting()), X, make_pipeline(PCA(1), boosting())),
        (make_pipeline(SelectKBest(k=2), boosting()), X, boosting()),
    ],
)
def test_a_model_that_was_made_for_the_whole_table_takes_one_column(model, frame, meant):
    expected = by_hand(meant, X[["dose"]])
    np.testing.assert_allclose(halves(model, frame).predictions(DOSE)[0], expected, atol=1e-6)


def test_given_categories_outlive_their_column():
    frame = TEXT[["ward"]].assign(level=np.where(X.dose > 0, "high", "low"))
    encoder = OrdinalEncoder(categories=[list("nesw"), ["low", "high"]])
    score = halves(make_pipeline(encoder, LogisticRegression()), frame).score(0b01)
    assert score == pytest.approx(roc_auc_score(Y[80:], X.dose[80:] > 0))


@pytest.mark.parametrize(
    "model",
    [
        PLSRegression(),
        "sklearn.cross_decomposition:PLSRegression",
        GridSearchCV(PLSRegression(), {"n_components": [2, 3]}, cv=2),
    ],
)
def test_partial_least_squares_takes_one_column(model):
    dataset = table(X, SIGNAL, "regression")
    plain = built(dataset, model="sklearn.linear_model:LinearRegression", cv=2)
    assert built(dataset, model=model, cv=2).score(DOSE) == pytest.approx(plain.score(DOSE))


@pytest.mark.parametrize("make", [lightgbm, xgboost])
@pytest.mark.parametrize("names", [["a", "ward <1>", "dose, [mg]"], ["a_b", "a b", "a[b"]])
def test_names_that_a_booster_refuses_change_nothing(make, names):
    chooser = make_column_transformer(("passthrough", names[1:])).set_output(transform="pandas")
    expected = halves(make()).score(WARD | DOSE)
    frame = X.set_axis(names, axis=1)
    assert halves(make(), frame).score(WARD | DOSE) == expected
    assert halves(make(), frame).score(0b111) == halves(make()).score(0b111)
    assert halves(make_pipeline(chooser, make()), frame).score(0b111) == expected


def test_xgboost_takes_any_labels_and_a_scorer_sees_them():
    labels = np.array(["no", "yes"])[Y]
    scorer = make_scorer(f1_score, pos_label="yes")
    expected = halves(xgboost(), metric="f1").score(DOSE)
    assert halves(xgboost(), y=labels, metric=scorer).score(DOSE) == pytest.approx(expected)
    assert halves(xgboost(), y=Y + 1, metric="f1").score(DOSE) == expected


@pytest.mark.parametrize("make", [lightgbm, xgboost, catboost])
def test_a_booster_is_weighted_behind_its_adapters(make):
    weights, frame = np.where(X.dose > 0, 9.0, 1.0), X.rename(columns={"dose": "[dose]"})
    dataset = replace(table(frame, np.array(["no", "yes"])[Y]), weights=weights)
    ours = built(dataset, model=make(), split="halves").predictions(DOSE)[0]
    model = make().fit(X[["dose"]][:80], Y[:80], sample_weight=weights[:80])
    np.testing.assert_allclose(ours, model.predict_proba(X[["dose"]][80:]), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("lightgbm:LGBMClassifier", {"n_estimators": 4, "n_jobs": 1}),
        ("catboost:CatBoostClassifier", {"iterations": 4, "cat_features": ["ward"]}),
    ],
)
def test_a_named_booster_is_silent_and_writes_nothing(name, parameters, capfd, tmp_path):
    objective = halves(name, TEXT, model_params=parameters)
    assert min(objective.score(WARD | DOSE), objective.score(DOSE)) > 0.7
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


def test_positions_are_never_applied_to_one_hot_columns():
    with pytest.raises(InputError, match="enable_categorical"):
        halves(xgboost(monotone_constraints=(0, 0, 1)), TEXT)


def test_a_search_that_cannot_copy_catboost_is_refused():
    with pytest.raises(InputError, match="tuples in place of lists"):
        halves(GridSearchCV(catboost(cat_features=["ward"]), {}), TEXT)


@pytest.mark.parametrize("classes", [3, 4])
def test_one_against_one_margins_rank_as_the_others_do(classes):
    y = pd.qcut(SIGNAL, classes, labels=False)
    pairs, rest = (halves(SVC(decision_function_shape=each), y=y) for each in ("ovo", "ovr"))
    assert pairs.score(DOSE) == rest.score(DOSE) > 0.65


def test_a_selector_judges_a_boosters_awkward_columns():
    frame = X.drop(columns="ward").rename(columns={"dose": "dose [mg]"})
    model = xgboost(monotone_constraints={"noise": 1, "dose [mg]": 1})
    selector = LONSelector(model, cv=3).fit(frame, np.where(X.dose > 0, "ill", "good"))
    assert dict(selector.verdicts_.verdict) == {"noise": "unneeded", "dose [mg]": "essential"}
