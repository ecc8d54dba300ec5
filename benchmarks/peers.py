"""Other selectors, and the two models that all are held against. Each takes a frame."""

import abess
import numpy as np
import pandas as pd
from boruta import BorutaPy
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LassoCV, LogisticRegressionCV, RidgeCV
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def has_classes(y):
    return y.dtype.kind == "i"


def booster(y):
    return (LGBMClassifier if has_classes(y) else LGBMRegressor)(verbose=-1, n_jobs=1)


def rfecv(X, y, **options):
    scoring = "r2" if not has_classes(y) else "roc_auc" if y.max() == 1 else "roc_auc_ovr"
    return RFECV(booster(y), scoring=scoring, **options).fit(_codes(X), y)


def score(model, X, y):
    if not has_classes(y):
        return r2_score(y, model.predict(X))
    return roc_auc_score(y, model.predict_proba(X)[:, 1])


def linear(train, test):
    X, y = train
    model = RidgeCV(np.logspace(-2, 4, 13))
    if has_classes(y):
        model = LogisticRegressionCV(Cs=np.logspace(-4, 2, 7), scoring="neg_log_loss", max_iter=500)
    return score(make_pipeline(_encoder(X), model).fit(X, y), *test), X.shape[1]


def boosted(train, test):
    return score(booster(train[1]).fit(*train), *test), train[0].shape[1]


def lasso(train, test):
    model = LassoCV()
    if has_classes(train[1]):
        options = {"l1_ratios": [1], "solver": "liblinear", "scoring": "neg_log_loss"}
        model = LogisticRegressionCV(Cs=np.logspace(-3, 0, 10), **options)
    return _sparse(model, train, test)


def best_subset(train, test):
    kind = abess.LogisticRegression if has_classes(train[1]) else abess.LinearRegression
    try:
        return _sparse(kind(), train, test)
    except (ValueError, OverflowError):  # on a constant column, or when its weights are NaN
        return np.nan, np.nan


def eliminated(train, test):
    """With three folds and at most 20 steps, as its defaults would take hours."""
    selector = rfecv(*train, cv=3, step=-(-train[0].shape[1] // 20))
    return _boosted_on(selector.support_, train, test)


def boruta(train, test):
    X, y = train
    forest = (RandomForestClassifier if has_classes(y) else RandomForestRegressor)(
        max_depth=5, max_features="sqrt"
    )
    selector = BorutaPy(forest, n_estimators=50, max_iter=20, random_state=0)
    selector.fit(SimpleImputer(strategy="median").fit_transform(_codes(X)), y)
    return _boosted_on(selector.support_ | selector.support_weak_, train, test)


def _boosted_on(support, train, test):
    if not support.any():
        constant = DummyClassifier() if has_classes(train[1]) else DummyRegressor()
        return score(constant.fit(*train), *test), 0
    return boosted(*((X.loc[:, support], y) for X, y in (train, test)))


def _sparse(model, train, test):
    """A column counts as used if any of its categories has a weight."""
    pipeline = make_pipeline(_encoder(train[0]), model).fit(*train)
    names = pipeline[0].get_feature_names_out()[np.ravel(model.coef_) != 0]
    return score(pipeline, *test), len({name.partition("=")[0] for name in names})


def _encoder(X):
    is_number = X.dtypes != "category"
    one_hot = OneHotEncoder(
        handle_unknown="ignore", sparse_output=False, feature_name_combiner="{}={}".format
    )
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return make_column_transformer((numbers, is_number), (one_hot, ~is_number))


def _codes(X):
    return pd.DataFrame(X).apply(lambda c: c.cat.codes if c.dtype == "category" else c).to_numpy()
