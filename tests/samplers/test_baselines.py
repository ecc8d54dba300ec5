import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

from lonscope import fitness, tables
from lonscope.samplers import baselines
from lonscope.samplers.baselines.gain import information_gains
from lonscope.samplers.baselines.landscape import Landscape
from lonscope.samplers.space import Space
from lonscope.settings import Settings

#: Tables 3 and 7 of Mostert et al.: the features removed, and the ratios of the filter and of SFS.
PAPER = [
    ("breast-cancer", (), 0.8315, 0.9827),
    ("zoo", (), 0.9711, 0.8281),
    ("page-blocks", (), 0.9409, 1.0),
    ("vowel", (), 0.8228, 1.0),
    ("breast-w", (), 0.9920, 0.9845),
    ("heart-statlog", (), 0.9443, 0.9443),
    ("diabetes", (), 0.9284, 0.8899),
    ("zoo", (0, 15), 0.9711, 0.8281),
    ("vowel", (0, 1), 0.8228, 1.0),
    ("breast-w", (3, 6, 8), 0.9923, 0.9923),
]


def weka_objective(folder, name, removed=()):
    dataset = tables.read(folder / f"{name}.arff", trust="copies")
    dataset = dataset.select([c for c in range(len(dataset.features)) if c not in removed])
    objective = fitness.build(dataset, Settings.of(protocol="mostert2019"))
    return objective, round(objective.score_range(0, 2 ** len(dataset.features)).max(), 8)


def looked_up(scores):
    """The objective whose fitness is listed by subset number."""
    n_features = len(scores).bit_length() - 1
    places = 2 ** np.arange(n_features)[::-1]
    return fitness.FunctionObjective(lambda bits: scores[bits @ places], "abcdefgh"[:n_features])


@pytest.mark.parametrize(("name", "removed", "by_filter", "by_forward"), PAPER)
def test_filter_and_forward_match_the_paper(mostert_data, name, removed, by_filter, by_forward):
    objective, best = weka_objective(mostert_data, name, removed)
    ratios = baselines.compare(objective, best, runs=0).ratio.tolist()
    assert ratios == pytest.approx([by_filter, by_forward], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "ranking"),
    [
        ("diabetes", [1, 7, 5, 4, 0, 6, 3, 2]),
        ("breast-w", [2, 1, 5, 0, 7, 4, 3, 6, 8]),
        ("breast-cancer", [2, 3, 4, 5, 1, 0, 7, 6, 8]),
    ],
)
def test_gains_fall_in_wekas_order(mostert_data, name, ranking):
    dataset = tables.read(mostert_data / f"{name}.arff", trust="copies")
    gains = information_gains(dataset, np.arange((len(dataset.y) + 1) // 2))
    assert gains[ranking[0]] > 0
    assert (np.diff(gains[ranking]) <= 1e-12).all()


def test_genetic_runs_do_about_as_well_as_wekas(mostert_data):
    objective, best = weka_objective(mostert_data, "breast-cancer")
    genetic = baselines.summarise(baselines.compare(objective, best, runs=100)).iloc[2]
    # The range of 95% of Weka's means of 30 runs.
    assert 0.9667 < genetic.ratio < 0.9884
    assert 0.20 < genetic.success < 0.57


def test_ties_go_to_the_first_feature_and_never_sideways():
    objective = looked_up([0, 1, 1, 5, 1, 1, 1, 0])
    assert baselines.compare(objective, 5, runs=0).bits.tolist() == ["100"]
    assert Landscape(objective, None).ascend(0b000) == 0b100
    assert Landscape(objective, None).ascend(0b111) == 0b011


@given(
    st.lists(st.sampled_from([-3, -2, -1, 0, 4, np.nan]), min_size=32, max_size=32),
    st.sampled_from([0, 0b00100]),
    st.integers(1, 5),
)
def test_results_are_allowed_and_climb_to_optima(scores, keep, most):
    objective, space = looked_up(scores), Space(5, keep, most)
    levels = np.nan_to_num(scores, nan=-9)
    results = baselines.compare(objective, 4, runs=2, space=space)
    assert results.method.tolist() == ["forward", "genetic", "genetic"]
    for row in results.itertuples():
        subset, optimum = int(row.bits, 2), int(row.optimum, 2)
        assert space.allows(subset) and space.allows(optimum)
        assert row.fitness == pytest.approx(scores[subset], nan_ok=True)
        assert row.success == (scores[subset] == 4)
        around = filter(space.allows, [subset] + [optimum ^ 1 << bit for bit in range(5)])
        assert all(levels[other] <= levels[optimum] for other in around)


def test_one_seed_gives_one_result_and_nothing_is_scored_twice():
    weights, asked = np.random.default_rng(0).normal(size=40), []
    objective = fitness.FunctionObjective(
        lambda bits: asked.append(bits.tobytes()) or bits @ weights, map(str, range(40))
    )
    results = baselines.compare(objective, weights.clip(0).sum(), runs=3, seed=7)
    assert len(asked) == len(set(asked))
    assert results.success.tolist()[0]
    assert results.bits[1:].nunique() == 3
    assert results.bits[1] == baselines.compare(objective, 1, runs=1, seed=7).bits[1]


def test_a_function_has_no_filter():
    assert baselines.compare(looked_up([0, 1]), 1, runs=0).method.tolist() == ["forward"]


def test_regression_has_a_filter_and_a_loss_has_no_ratio():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 4)), columns=list("abcd"))
    dataset = tables.read(frame, 3 * frame.d + 2 * frame.b + rng.normal(size=300) / 10)
    assert set(np.argsort(information_gains(dataset, np.arange(300)))[2:]) == {1, 3}
    results = baselines.compare(fitness.build(dataset, Settings.of(metric="rmse")), -0.2, runs=1)
    assert results.bits[0][1::2] == "11"
    assert results.ratio.isna().all() and results.success.all()


def test_mann_whitney_compares_the_genetic_runs_alone():
    def results(ratios):
        return pd.DataFrame({"method": ["forward"] + ["genetic"] * 4, "ratio": [0.1, *ratios]})

    low, high = [0.5, 0.6, 0.7, 0.8], [0.9, 0.95, 1, 1]
    assert baselines.mann_whitney(results(low), results(high)) == mannwhitneyu(low, high).pvalue
    assert baselines.mann_whitney(results([1] * 4), results([1] * 4)) == 1
