"""Tall tables: passes over blocks of rows, threads, and the kernels that serve them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

import lonscope
from lonscope import tables
from lonscope.analysis.answer.conclusion import select
from lonscope.fitness.folds import count_to_select
from lonscope.runtime import progress, threads
from lonscope.selection.constants import BINS, LEARNING_RATE, LEAVES, ROWS_A_LEAF
from lonscope.selection.design import Design
from lonscope.selection.trees import Tree, binned
from lonscope.selection.warming import LATE
from lonscope.settings import Settings
from tests.fitness.samples import built, shaped


def answer(dataset, jobs=1):
    return select(built(dataset, model="additive"), Settings(model="additive", jobs=jobs))[1]


def words():
    random = np.random.default_rng(0)
    X = sparse.random_array((400, 30), density=0.1, rng=random, format="csc")
    dataset = tables.read(X, 5 * X[:, :3].sum(axis=1) + random.normal(size=400))
    assert dataset.storage.is_sparse
    return dataset


TABLES = {
    "values": lambda: shaped(0),
    "classes": lambda: shaped(3),
    "groups": lambda: replace(shaped(2), groups=np.arange(400) // 7 % 40),
    "times": lambda: replace(shaped(0), times=np.arange(400)[::-1]),
    "words": words,
}


@pytest.mark.parametrize("kind", TABLES)
def test_blocks_give_the_answer_of_the_whole_table(kind, small_blocks, monkeypatch):
    monkeypatch.setattr("lonscope.matrices.SMALL", 0)
    whole = answer(TABLES[kind]())
    small_blocks()
    blocks = answer(TABLES[kind]())
    assert whole.subsets["size"][0] >= 3
    for name in ("verdicts", "subsets", "overview"):
        pd.testing.assert_frame_equal(blocks.table(name), whole.table(name), atol=1e-3, rtol=1e-3)


def test_threads_change_no_bit_of_the_answer(small_blocks):
    small_blocks()
    one, three = answer(shaped(2)), answer(shaped(2), jobs=3)
    assert one.answer == three.answer
    assert all(one.table(name).equals(three.table(name)) for name in ("verdicts", "overview"))


def test_threads_yield_in_order_and_pass_errors_on():
    with threads.using(3):
        assert list(threads.in_order(lambda k: k * k, range(20))) == [k * k for k in range(20)]
        with pytest.raises(ZeroDivisionError):
            list(threads.in_order(lambda k: 1 / k, [3, 2, 1, 0, 1]))


def test_a_long_stage_counts_its_passes(small_blocks, monkeypatch, capsys):
    small_blocks()
    monkeypatch.setattr(progress, "_QUICK", 0)
    answer(shaped(0))
    said = capsys.readouterr().err
    assert "Choosing: pass 1 over the rows" in said and "Testing the verdicts: pass 1 " in said


def test_a_flag_in_few_rows_is_found_where_a_sample_would_hold_hardly_any():
    random, rows = np.random.default_rng(0), 120_000
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "noise"]).assign(flag=0)
    X.loc[random.choice(rows, 12, replace=False), "flag"] = 1
    y = X.a + X.b + X.flag * (2 / 9 * rows / 12) ** 0.5 + random.normal(size=rows)
    selector = lonscope.LONSelector("additive").fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["a", "b", "flag"]
    assert selector.verdicts_.verdict["noise"] == "unneeded"


@pytest.mark.parametrize(
    ("rows", "rare", "groups", "folds"),
    [(10**4, 0.5, 0, 5), (3 * 10**4, 0.5, 0, 3), (10**5, 0.5, 0, 2), (10**5, 0.01, 0, 5),
     (10**5, 0.5, 50, 5)],
)  # fmt: skip
def test_there_are_fewer_folds_where_independent_rows_of_each_class_are_plenty(
    rows, rare, groups, folds
):
    dataset = tables.read(np.random.default_rng(0).random((rows, 2)), np.arange(rows) < rare * rows)
    dataset = replace(dataset, groups=np.arange(rows) % groups) if groups else dataset
    assert count_to_select(dataset) == folds


@pytest.mark.parametrize(("width", "groups"), [(1, 5), (7, 3), (32, 1), (33, 1)])
def test_grams_equal_plain_products(width, groups):
    random = np.random.default_rng(0)
    Z, weights = random.normal(size=(groups, width, 2100)).astype("f"), random.random((2, 2100))
    found = Design.whole(Z.reshape(-1, 2100)).grams(weights, groups)
    assert found == pytest.approx(np.einsum("gir,kr,gjr->kgij", Z, weights, Z, dtype=float))


def test_bins_hold_equally_many_cells_in_their_order_and_gaps_come_last():
    cells = np.append(np.random.default_rng(0).normal(size=100 * BINS), np.nan)
    bins = binned(cells)
    assert (np.diff(bins[cells.argsort()].astype(int)) >= 0).all() and bins[-1] == BINS + 1
    assert np.bincount(bins)[1:-1] == pytest.approx(100, abs=1)
    assert binned(np.array([7.0, 3, 5, 3])).tolist() == [2, 0, 1, 0]


def test_a_tree_equals_scikit_learns():
    random = np.random.default_rng(0)
    bins, rows = random.integers(0, 8, (900, 5), np.uint8), np.arange(900)
    y = bins[:, 0] * (bins[:, 1] > 3) - bins[:, 2] + random.normal(size=900)
    tree = Tree.grown(bins, rows[::2], y)
    plain = DecisionTreeRegressor(max_leaf_nodes=LEAVES, min_samples_leaf=ROWS_A_LEAF)
    plain.fit(bins[::2], y[::2])
    assert tree.predict(bins, rows) == pytest.approx(LEARNING_RATE * plain.predict(bins))
    shuffled = bins.copy()
    shuffled[:, 1] = bins[::-1, 1]
    lent = tree.predict(bins, rows, 1, rows[::-1].copy())
    assert lent == pytest.approx(LEARNING_RATE * plain.predict(shuffled))


def test_the_kernels_that_are_compiled_ahead_are_those_that_an_answer_calls():
    answer(shaped(2))
    assert {kernel: kernel.signatures for kernel in LATE} == {k: [s] for k, s in LATE.items()}
