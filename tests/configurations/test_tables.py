"""Tables of configurations as people have them, and what is said of them."""

import itertools
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import lonscope
from lonscope import InputError

pytestmark = pytest.mark.usefixtures("cli")  # For its scratch folder.

BEST = "depth=6, booster=dart, rate=0.1, seed=1"


@pytest.fixture
def grid():
    """Depth 6 suits dart and depth 2 suits the others. The seed does next to nothing."""
    values = [2, 4, 6, 8], ["dart", "gbtree", "linear"], [0.01, 0.1, 1.0], [0, 1]
    frame = pd.DataFrame(itertools.product(*values), columns=["depth", "booster", "rate", "seed"])
    peak = np.where(frame.booster == "dart", 6, 2)
    fitness = 0.9 - 0.04 * abs(frame.depth - peak) - 0.05 * abs(np.log10(frame.rate) + 1)
    fitness -= frame.booster.map({"dart": 0, "gbtree": 0.02, "linear": 0.3})
    return frame.assign(accuracy=(fitness + frame.seed / 1e4).round(4))


def mapped(table, fitness="accuracy", **options):
    return lonscope.run(table, fitness=fitness, store=False, **options)


def test_the_command_answers_in_the_users_words_everywhere(cli, grid, name):
    grid.assign(seconds=range(len(grid))).to_csv("grid.csv")
    command = "run", "grid.csv", "--fitness", "accuracy", "--drop", "seconds", "--name", name
    printed = " ".join(cli(*command, "--out", "o").out.split())
    assert f"is {BEST}, with accuracy 0.9001" in printed
    assert "booster (up to 0.46), depth (up to 0.16) and rate (up to 0.05)" in printed
    assert "Free there, one at a time: seed." in printed and "72 configurations" in printed
    second = "depth=2, booster=gbtree, rate=0.1, seed=1"
    assert pd.read_csv("o/optima.csv").bits.tolist() == [BEST, second]
    assert set(pd.read_csv("o/edges.csv").source) == {BEST, second}
    presence = pd.read_csv("o/features.csv").set_index("feature").presence
    assert presence[["depth=6", "rate=0.1", "rate=1.0"]].tolist() == [0.5, 1, 0]
    assert json.loads(Path("o/summary.json").read_bytes())["best"]["features"] == BEST.split(", ")

    study = lonscope.load(name)
    assert study.query("best-with", exclude="booster=dart").features[0] == second.split(", ")
    assert study.query("escapes", bits=BEST).gained[0] == ["depth=2", "booster=gbtree"]
    held = "MATCH (:Global {study: $study})-[:INCLUDES]->(f) RETURN f.name AS name ORDER BY f.index"
    assert study.query(held).name.tolist() == BEST.split(", ")
    assert study.metrics()["optima_density"] == 2 / 72 and study.measures()["walsh_1"] > 0.5
    assert "already finished" in cli(*command, "--out", "o").err
    assert "its minimise is false" in cli(*command, "--minimise", code=2).err
    for format in ("graphml", "trace", "ochoa"):
        study.export(f"lon.{format}", format)
        again = lonscope.import_lon(f"lon.{format}", name=f"{name} {format}").lon()
        assert again.edges.equals(study.lon().edges)
    for refused in (study.reduce, study.baselines, study.model, study.verdicts):
        with pytest.raises(InputError, match="of configurations"):
            refused()


def test_a_study_that_is_saved_later_is_the_same_and_is_measured_from_its_frame(grid, name):
    table = grid.drop(index=[20, 21])
    mapped(table, minimise=True, out="o")
    saved = lonscope.load("o/study.json").save(name)
    stored = lonscope.run(table[::-1], fitness="accuracy", minimise=True, name=f"{name} at once")
    for study in (saved, pickle.loads(pickle.dumps(stored))):
        pd.testing.assert_frame_equal(study.lon().optima, stored.lon().optima)
        assert study.summary()["best"]["fitness"] == table.accuracy.min()
        assert "Pass it as data=" in study.measures()["reasons"]["neutrality"]
        measured = study.measures(data=table)["sign_epistasis"]
        assert measured == stored.measures()["sign_epistasis"] > 0
    with pytest.raises(InputError, match="has other values"):
        saved.measures(data=grid)


def test_a_file_as_people_save_it_gives_the_same(grid):
    messy = grid.assign(booster=grid.booster.mask(grid.index == 1, " DART"))
    text = messy.to_csv(sep=";", decimal=",", index=False).replace("\n", "\n;;;;\n", 3)
    Path("messy.csv").write_text(f"My search\n\n{text}{text.splitlines()[0]}\n")
    grid.to_excel("grid.xlsx", index=False)
    grid.to_parquet("grid.parquet")
    for file in ("messy.csv", "grid.xlsx", "grid.parquet"):
        study = mapped(file, "Accuracy")
        pd.testing.assert_frame_equal(study.lon().optima, mapped(grid).lon().optima)
        assert study.summary()["evaluations"] == 72


def test_an_optimum_with_an_unevaluated_neighbour_is_only_a_candidate(grid):
    gone = "depth == 6 and booster == 'dart' and rate == 0.1 and seed == 1"
    for analyses in (False, True):
        study = mapped(grid.drop(index=grid.query(gone).index), analyses=analyses)
        best = study.lon().ranked().iloc[0]
        assert (best.bits, best.seen) == (BEST[:-1] + "0", 6 / 7)
        assert study.table("next").configuration.tolist() == [BEST]
        (warning,) = study.summary()["warnings"]
        assert "71 of the 72" in warning and "the best among them" in warning
    assert study.summary()["answer"][-1] == f"Try next: {BEST}."
    assert study.table("variables").set_index("variable").verdict["seed"] == "undecided"


def test_a_table_without_neighbours_is_refused_with_the_cause(grid):
    random = np.random.default_rng(0)
    with pytest.raises(InputError, match=r"Only 0 of the 72.*'id' has 72.*drop='id'"):
        mapped(grid.assign(id=[f"run{n:03}" for n in random.permutation(999)[:72]]))
    with pytest.raises(InputError, match=r"'rate' has 72.*round it"):
        mapped(grid.assign(rate=random.random(72), other=random.random(72)))
    with pytest.raises(InputError, match=r"'row' has another value in each.*drop='row'"):
        mapped(pd.concat([grid] * 3).sort_index().assign(row=range(216)))
    scattered = pd.DataFrame(random.integers(5, size=(100, 12))).assign(accuracy=range(100))
    with pytest.raises(InputError, match=r"too few for a space of about 10\^8"):
        mapped(scattered)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"fitness": "acuracy"}, "Did you mean 'accuracy'"),
        ({}, {"fitness": "booster"}, "not numbers"),
        ({"accuracy": np.nan}, {}, "No row has a fitness"),
        ({}, {"drop": ["depth", "booster", "rate", "seed"]}, "No column varies"),
        ({}, {"model": "ridge"}, "model= does not apply with fitness="),
        ({}, {"sampler": "ils"}, "sampler= does not apply"),
        ({}, {"merge": True}, "this table shows none"),
        ({}, {"sequence": "booster"}, "have 6 letters, but that in row 0 has 4"),
        ({}, {"fitness": None, "minimise": True, "target": "accuracy"}, "is for configurations"),
    ],
)
def test_mistakes_are_named(grid, change, options, message):
    with pytest.raises(InputError, match=message):
        mapped(grid.assign(**change), **options)


def test_labels_and_ordered_labels_change_who_is_a_neighbour():
    frame = pd.DataFrame({"size": [1, 2, 3], "accuracy": [0.9, 0.1, 0.8]})
    sizes = pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"], ordered=True)
    counts = [
        len(mapped(table, **options).lon().optima)
        for table, options in (
            (frame, {}),
            (frame, {"categorical": "size"}),
            (frame.assign(size=sizes), {}),
            (frame.assign(size=list(sizes)), {}),
        )
    ]
    assert counts == [2, 1, 2, 1]


def test_sequences_are_split_and_none_is_taken_for_missing():
    variants = list(map("".join, itertools.product("ANL", repeat=2)))
    fitness = [{"NA": 3, "AN": 2}.get(each, 0.1 * each.count("A")) for each in variants]
    pd.DataFrame({"variant": variants, "accuracy": fitness}).to_csv("variants.csv", index=False)
    study = mapped("variants.csv")
    assert study.lon().ranked().bits.tolist() == ["variant=NA", "variant=AN"]
    assert study.summary()["best"]["features"] == ["variant[1]=N", "variant[2]=A"]
    assert len(mapped("variants.csv", categorical="variant").lon().optima) == 1
    Path("bits.csv").write_text("genotype,accuracy\n00,1\n01,0\n10,0\n11,2\n")
    assert mapped("bits.csv").lon().optima.bits.tolist() == ["00", "11"]


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_results_are_read_as_they_come():
    grid = {
        "max_depth": [1, 2, None],
        "class_weight": [None, {0: 2}],
        "min_samples_leaf": [0, 1, 9],
    }
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid)
    results = search.fit(*load_iris(return_X_y=True)).cv_results_
    pd.DataFrame(results).to_csv("results.csv")
    studies = [
        mapped(t, "mean_test_score") for t in (results, pd.DataFrame(results), "results.csv")
    ]
    for study in studies:
        pd.testing.assert_frame_equal(study.lon().optima, studies[0].lon().optima)
    best = study.lon().ranked().iloc[0]
    assert best.bits == "class_weight=None, max_depth=None, min_samples_leaf=1"
    assert best.fitness == pytest.approx(search.best_score_)
    assert best.error == pytest.approx(results["std_test_score"][search.best_index_] / 2)
    assert study.table("variables").kind.tolist() == ["category", "ordered", "ordered"]
    assert study.summary()["warnings"][0].startswith("6 of the 18 configurations have no fitness")


def test_an_optuna_study_is_read_with_its_failed_and_pruned_trials():
    import optuna

    def objective(trial):
        depth = trial.suggest_int("depth", 1, 4)
        if trial.number == 0:
            raise ValueError("before it has all its values")
        kind = trial.suggest_categorical("kind", ["a", "b"])
        trial.set_user_attr("note", trial.number)
        if (depth, kind) == (4, "b"):
            trial.report(-9.0, 0)
            raise optuna.TrialPruned
        return np.nan if (depth, kind) == (2, "a") else (depth - 3) ** 2 + (kind == "a")

    search = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    search.optimize(objective, n_trials=60, catch=ValueError)
    search.trials_dataframe().to_csv("trials.csv", index=False)
    for table in (search.trials_dataframe(), "trials.csv"):
        study = mapped(table, "value", minimise=True)
        assert study.lon().ranked().bits[:1].tolist() == ["depth=3, kind=b"]
        assert study.table("next").configuration.tolist() == ["depth=4, kind=b"]
        warnings = " ".join(study.summary()["warnings"])
        assert "pruned" in warnings and "7 of the 8" in warnings and "1 of the 7" in warnings
        assert "stays" not in study.table("certainty")
