import math

import numpy as np
import pytest
from naive import linear as naive
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from lonscope.errors import InputError
from lonscope.fitness import linear
from lonscope.fitness.pipeline import Encoder
from tests.fitness.samples import built, messy, table

AGE, DOSE, SITE, NOISE = 64, 32, 16, 1


def plain_score(model, objective, names, scoring="balanced_accuracy"):
    frame, labels = objective.dataset.frame[names], objective.dataset.labels
    return cross_val_score(model, frame, labels, cv=objective.folds, scoring=scoring).mean()


@pytest.mark.parametrize("subset", [0, SITE, AGE | DOSE | SITE])
def test_a_named_estimator_is_encoded_as_the_compiled_model_is(subset):
    named = built(messy(0), model="sklearn.linear_model:Ridge", model_params={"alpha": 3})
    compiled = built(messy(0), model_params={"alpha": 3})
    assert named.score(subset) == pytest.approx(compiled.score(subset))
    np.testing.assert_allclose(named.predictions(subset)[0], compiled.predictions(subset)[0])


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("columns", [slice(None), slice(2), slice(2, 3)])
def test_the_encoding_equals_scikit_learns(scale, columns):
    cells, is_category = messy().matrix[:, columns], np.array(messy().categorical)[columns]
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    plain = make_column_transformer(
        (make_pipeline(imputer, StandardScaler(with_mean=scale, with_std=scale)), ~is_category),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), is_category),
    )
    ours, expected = (
        each.fit(cells[2:]).transform(cells) for each in (Encoder(is_category, scale), plain)
    )
    np.testing.assert_allclose(ours, expected, atol=1e-14)


def test_other_parameters_of_a_built_in_model_go_to_scikit_learn():
    options = {"class_weight": {0: 5, 1: 1}}
    objective = built(messy(), model_params=options)
    expected = naive.fold_scores(messy(), objective.folds, AGE, "balanced_accuracy", **options)
    np.testing.assert_allclose(objective.fold_scores(AGE), expected)


@pytest.mark.parametrize(
    "columns", [["age", "noise"], [0, 6], slice(0, 7, 6), np.arange(7) % 6 == 0]
)
def test_a_column_transformer_loses_the_absent_columns(columns):
    def pipeline(numbers):
        steps = (StandardScaler(), numbers), (OneHotEncoder(handle_unknown="ignore"), ["site"])
        return make_pipeline(make_column_transformer(*steps), LogisticRegression())

    objective = built(messy(), model=pipeline(columns), cv=2)
    expected = plain_score(pipeline(["noise"]), objective, ["site", "noise"])
    assert objective.score(SITE | NOISE) == pytest.approx(expected)
    narrower = objective.on(objective.dataset.select([2, 6]), objective.folds)
    assert narrower.score(0b11) == pytest.approx(expected)


def test_an_estimator_that_takes_gaps_and_categories_gets_them():
    frame = messy().frame.astype({"site": "category"})[["dose", "site"]]
    model = HistGradientBoostingClassifier(max_iter=2)
    _, train, _ = built(table(frame, messy().labels), model=model, cv=2).fitted(0b11)[0]
    assert train.dtypes.equals(frame.dtypes)
    assert train.dose.isna().any()


def test_an_estimator_that_cannot_take_them_is_encoded_but_not_scaled():
    objective = built(messy(), model=LogisticRegression(solver="newton-cholesky", tol=1e-10))
    assert objective.score(AGE | DOSE | SITE) == built(messy(), scale=False).score(
        AGE | DOSE | SITE
    )


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc", "average_precision"])
def test_a_model_without_probabilities(metric):
    dataset = messy().select([0, 6])
    dataset = table(dataset.frame, dataset.y)
    objective = built(dataset, model=RidgeClassifier(), metric=metric)
    expected = plain_score(RidgeClassifier(), objective, ["age"], metric)
    assert objective.score(0b10) == pytest.approx(expected)
    assert set(objective.predictions(0b10)[0].ravel()) == {0, 1}


def test_probabilities_follow_the_declared_order_of_classes():
    dataset = messy().select([0])
    swapped = type(dataset)(**{**vars(dataset), "y": 1 - dataset.y, "classes": ("b", "a")})
    first, second = (
        built(each, model=LogisticRegression(), split="halves").predictions(1)[0]
        for each in (dataset, swapped)
    )
    np.testing.assert_allclose(first, second[:, ::-1])


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(3),
        GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1, 9]}, cv=KFold(2, shuffle=True)),
    ],
)
def test_an_unseeded_estimator_has_one_score(model):
    before = repr(model)
    objective = built(messy().select([0, 6]), model=model, cv=2)
    assert len({objective.score(0b11) for _ in range(4)}) == 1
    assert repr(model) == before


def test_a_subset_that_fails_is_nan_and_its_error_is_shown():
    only_wide = FunctionTransformer(lambda frame: frame.loc[:, frame.std() > 100])
    objective = built(messy().select([0, 6]), model=make_pipeline(only_wide, LogisticRegression()))
    assert objective.score(0b01) > 0
    with pytest.warns(UserWarning, match="10 failed.*ValueError"):
        assert math.isnan(objective.score(0b10))


def test_the_trial_fit_respects_the_constraints():
    seen = []
    spy = FunctionTransformer(lambda frame: seen.append(list(frame)) or frame)
    model = make_pipeline(spy, LogisticRegression())
    built(messy().select([0, 3, 6]), model=model, keep="noise", max_features=2)
    assert seen and all(names == ["age", "noise"] for names in seen)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "logistc"}, "Did you mean 'logistic'"),
        ({"model": "sklearn.svm:LinearSVCC"}, "Did you mean 'LinearSVC'"),
        ({"model": "no_such_package:Model"}, "cannot be imported"),
        ({"model": "math:pi"}, "not a scikit-learn estimator"),
        ({"model": LogisticRegression}, "not a scikit-learn estimator"),
        ({"model": "sklearn.pipeline:Pipeline"}, "needs model_params="),
        ({"model": "sklearn.preprocessing:StandardScaler"}, "predict"),
        ({"model": "ridge"}, "is for regression"),
        ({"model": "sklearn.svm:SVR"}, "is for regression"),
        ({"model_params": {"C": 0}}, "above 0"),
        ({"model_params": {"C": "big"}}, "above 0"),
        ({"model_params": {"c": 1}}, "Did you mean 'C'"),
        ({"model": "sklearn.svm:SVC", "model_params": {"kernel": "rfb"}}, "'kernel' parameter"),
    ],
)
def test_a_model_that_cannot_work_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        built(messy(), **options)


def test_too_many_weights_are_refused_with_a_fix_that_works(monkeypatch):
    monkeypatch.setattr(linear, "_MOST_WEIGHTS", 21)
    with pytest.raises(InputError, match=r"22 weights.*'solver': 'lbfgs'"):
        built(messy(3))
    assert built(messy(3), model_params={"solver": "lbfgs"}).score(AGE) == built(
        messy(3).select([0])
    ).score(1)
