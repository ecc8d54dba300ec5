import pickle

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
        (table({"x": range(13)}, ["a"] * 10 + ["rare"] * 3), {}, "'rare'.* 3 rows.*cv=3"),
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
