"""The linear models as a scikit-learn user would write them, on the user's own frame."""

import numpy as np
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from lonscope.model import to_columns


def pipeline(dataset, subset, scale=True, **parameters):
    columns = to_columns(subset, len(dataset.features))
    if not columns:
        return DummyClassifier() if dataset.classes else DummyRegressor()
    numbers = [dataset.features[c] for c in columns if not dataset.categorical[c]]
    categories = [dataset.features[c] for c in columns if dataset.categorical[c]]
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    prepare = make_column_transformer(
        (make_pipeline(imputer, StandardScaler()) if scale else imputer, numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), categories),
    )
    if not dataset.classes:
        return make_pipeline(prepare, Ridge(**parameters))
    model = LogisticRegression(solver="newton-cholesky", tol=1e-12, max_iter=1000, **parameters)
    return make_pipeline(prepare, model)


def fitted(dataset, rows, subset, **options):
    model, weights = pipeline(dataset, subset, **options), {}
    if dataset.weights is not None:
        step = f"{model.steps[-1][0]}__" if subset else ""
        weights[f"{step}sample_weight"] = dataset.weights[rows]
    return model.fit(dataset.frame.iloc[rows], dataset.y[rows], **weights)


def fold_scores(dataset, folds, subset, metric, **options):
    scoring = metrics.make_scorer(metrics.cohen_kappa_score) if metric == "kappa" else metric
    scorer, scores = metrics.get_scorer(scoring), []
    for train, test in folds:
        model = fitted(dataset, train, subset, **options)
        weights = {} if dataset.weights is None else {"sample_weight": dataset.weights[test]}
        scores.append(scorer(model, dataset.frame.iloc[test], dataset.y[test], **weights))
    return np.array(scores)


def predictions(dataset, folds, subset, **options):
    """For each fold, its test rows' values, or their probability of each of the table's classes."""
    predicted = []
    for train, test in folds:
        model = fitted(dataset, train, subset, **options)
        if dataset.classes:
            probabilities = np.zeros((len(test), len(dataset.classes)))
            probabilities[:, model.classes_] = model.predict_proba(dataset.frame.iloc[test])
            predicted.append(probabilities)
        else:
            predicted.append(model.predict(dataset.frame.iloc[test]))
    return predicted
