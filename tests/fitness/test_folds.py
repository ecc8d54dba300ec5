import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold

from lonscope.errors import InputError
from lonscope.fitness import hold_out
from lonscope.fitness.folds import digest, within
from lonscope.settings import Settings
from tests.fitness.samples import built, messy, table

GROUPS = np.arange(90) // 3
TIMES = np.random.default_rng(0).permutation(90) // 2


@pytest.mark.parametrize(
    ("options", "splitter"),
    [
        ({"seed": 3}, StratifiedKFold(5, shuffle=True, random_state=3)),
        ({"split": "ordered", "cv": 4}, StratifiedKFold(4)),
    ],
)
def test_folds_are_scikit_learns(options, splitter):
    dataset = messy()
    expected = tuple(splitter.split(dataset.frame, dataset.y))
    assert digest(built(dataset, **options).folds) == digest(expected)


def test_halves_give_the_odd_row_to_training():
    ((train, test),) = built(messy(rows=9), split="halves").folds
    assert (train.tolist(), test.tolist()) == ([0, 1, 2, 3, 4], [5, 6, 7, 8])


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize(("groups", "times"), [(GROUPS, None), (None, TIMES), (GROUPS, TIMES)])
def test_every_split_respects_groups_and_time(classes, groups, times):
    dataset = messy(classes, groups=groups, times=times)
    objective = built(dataset)
    held = hold_out(dataset, Settings(holdout=0.2))
    outer = objective.folds[-1][0]
    inner = [(outer[train], outer[test]) for train, test in within(objective.folds, outer)]
    assert inner
    for train, test in [*objective.folds, *inner, held]:
        assert len(train) and len(test)
        assert groups is None or not set(groups[train]) & set(groups[test])
        assert times is None or times[train].max() < times[test].min()


def test_an_unseeded_splitter_takes_the_studys_seed():
    splitter = ShuffleSplit(3)
    first, again, other = (built(messy(), cv=splitter, seed=seed).describe() for seed in (1, 1, 2))
    assert first == again != other
    assert splitter.random_state is None


def test_a_generator_is_frozen():
    objective = built(messy(), cv=KFold(3, shuffle=True).split(np.arange(90)))
    assert pickle.loads(pickle.dumps(objective)).score(96) == objective.score(96) > 0.5


def test_hold_out_keeps_each_classs_share():
    dataset = messy(3)
    search, held = hold_out(dataset, Settings(holdout=0.2))
    assert sorted([*search, *held]) == list(range(90))
    assert np.bincount(dataset.y[held]).tolist() == [6, 6, 6]
    assert len(hold_out(dataset, Settings())[1]) == 0
    with pytest.raises(InputError, match="too few"):
        hold_out(dataset, Settings(holdout=0.001))


@pytest.mark.parametrize(
    ("dataset", "options", "message"),
    [
        (table({"x": range(13)}, ["a"] * 12 + ["rare"]), {}, "'rare'.* under 2 rows"),
        (messy(groups=GROUPS % 3), {}, "only 3 groups.*cv=3"),
        (messy(times=GROUPS % 3), {}, "2 times.*cv=2"),
        (messy(groups=GROUPS % 5, times=np.arange(90)), {}, "only one of time= and group="),
        (messy(groups=GROUPS), {"split": "halves"}, "cannot respect"),
        (messy(), {"cv": 1}, "2 or more"),
        (messy(), {"cv": 2.5}, "must be a number"),
        (messy(), {"cv": [([0, 1], [90])]}, "cannot split"),
        (messy(), {"cv": iter([])}, "only once"),
    ],
)
def test_impossible_folds_are_refused(dataset, options, message):
    with pytest.raises(InputError, match=message):
        built(dataset, **options)


def test_a_fold_of_one_row_joins_another_where_the_metric_needs_two():
    tests = [test for _, test in built(messy(0), cv=60).folds]
    assert min(map(len, tests)) == 2 and sorted(np.concatenate(tests)) == list(range(90))


def test_a_period_of_one_class_joins_another_and_trains_on_the_past_alone():
    y = np.where(np.arange(120) // 20 == 3, 0, np.arange(120) % 2)
    dataset = replace(table({"x": range(120)}, y), times=np.arange(120))
    folds = built(dataset, metric="roc_auc").folds
    assert [(len(train), test.min(), len(test)) for train, test in folds] == [
        (20, 20, 20),
        (40, 40, 40),
        (80, 80, 20),
        (100, 100, 20),
    ]
