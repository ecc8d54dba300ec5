import numpy as np
import pytest
from samplers.landscapes import Function

from lonscope import fitness, tables
from lonscope.errors import InputError
from lonscope.samplers import plan
from lonscope.samplers.space import Space
from lonscope.settings import Settings


def planned(n_features, compiled=True, **options):
    objective = Function(float, n_features, compiled=compiled)
    settings = plan(objective, Settings.of(**options))
    assert plan(objective, settings) == settings
    assert not objective.calls
    return settings


@pytest.mark.parametrize(
    ("n_features", "options", "sampler", "flips"),
    [
        (14, {}, "exhaustive", None),
        (15, {}, "ils", 2),
        (15, {"keep": "x0"}, "exhaustive", None),
        (14, {"time_limit": 5}, "exhaustive", None),
        (14, {"time_limit": 5, "compiled": False}, "ils", 2),
        (24, {"sampler": "exhaustive"}, "exhaustive", None),
        (30, {}, "ils", 3),
        (30, {"flips": 9}, "ils", 9),
        (100, {}, "ils", 10),
        (2000, {}, "ils", 4),
        (200, {"max_features": 5}, "ils", 2),
        (200, {"protocol": "adair2024"}, "ils", 20),
    ],
)
def test_sampler_and_flips(n_features, options, sampler, flips):
    settings = planned(n_features, **options)
    assert (settings.sampler, settings.flips) == (sampler, flips)


def test_only_a_wide_table_is_capped_unasked(capsys):
    rows = np.random.default_rng(0).normal(size=(40, 122))
    objective = fitness.build(tables.read(rows[:, 1:], rows[:, 0]), Settings())
    settings = plan(objective, Settings(keep=objective.features[:1]))
    assert plan(objective, settings) == settings
    assert (settings.max_features, settings.flips) == (21, 4)
    assert capsys.readouterr().err.count("at most 21 of its 121 features") == 1
    assert plan(objective, Settings(max_features=121)).max_features == 121
    assert plan(objective, Settings.of(protocol="adair2024")).max_features is None
    assert planned(500).max_features is None


def test_kept_names_are_spelt_and_ordered_as_in_the_table():
    assert planned(5, keep=[" X3", "x1", "x3"]).keep == ("x1", "x3")
    assert Space.of(["Age", "age"], Settings(keep=("age",))).keep == 0b01
    with pytest.raises(InputError, match="fits 'Age' and 'age'"):
        Space.of(["Age", "age"], Settings(keep=("AGE",)))


@pytest.mark.parametrize(
    ("n_features", "options", "message"),
    [
        (5, {"keep": "xx1"}, "Did you mean 'x1'"),
        (5, {"keep": ["x0", "x1"], "max_features": 1}, "raise max_features="),
        (25, {"sampler": "exhaustive"}, "24 features.*sampler='ils'"),
        (20_000, {"sampler": "exhaustive"}, "24 features.*sampler='ils'"),
        (200, {"sampler": "exhaustive", "max_features": 5}, "4,194,304 subsets.*sampler='ils'"),
    ],
)
def test_refusals(n_features, options, message):
    with pytest.raises(InputError, match=message):
        planned(n_features, **options)
