"""A study's model, fitted again to the user's rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import lonscope

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(80, 2)), columns=["a", "b"])
AMOUNT = np.exp(X.a + 0.3 * RANDOM.normal(size=80))
RECORDS = pd.DataFrame({"died": X.b < 1, "days": AMOUNT}).to_records(index=False)
CASES = {
    "values": (AMOUNT.to_numpy(), {"log_target": True}),
    "classes": (np.where(AMOUNT > 1, "ill", "well").astype(object), {}),
    "survival": (RECORDS, {}),
}


def model_of(case):
    y, options = CASES[case]
    return lonscope.select(X, y, store=False, analyses=False, jobs=1, **options).model(), y.copy()


def answers(model):
    return getattr(model, "predict_proba", model.predict)(X)


@pytest.mark.parametrize("case", CASES)
def test_rows_without_weight_or_target_are_left_out(case):
    model, y = model_of(case)
    expected = answers(clone(model).fit(X[2:], y[2:], np.ones(78)))
    (y.days if case == "survival" else y)[1] = np.nan
    refitted = answers(model.fit(X, y, sample_weight=np.arange(80) > 0))
    assert np.isfinite(refitted).all()
    np.testing.assert_array_equal(refitted, expected)


def test_what_cannot_be_learnt_is_named():
    model, y = model_of("values")
    for target, weights, message in [
        (y[1:], None, "X has 80 rows"),
        (y, -np.ones(80), "0 or more"),
        (y, np.zeros(80), "No row has both"),
        (np.r_[0, y[1:]], None, "holds 0, whose logarithm"),
    ]:
        with pytest.raises(lonscope.InputError, match=message):
            model.fit(X, target, weights)
