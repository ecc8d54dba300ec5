import numpy as np
import pandas as pd
import pytest
from lonscope.analysis.verdicts import words
from lonscope.fitness.priced import PricedLandscape
from lonscope.samplers.priced.climbs import Climber

PANELS = {
    "scan": {"features": ["mri", "mri2"], "cost": 1470},
    "blood": {"features": [f"b{number}" for number in range(1, 9)], "cost": 60},
    "urine": {"features": ["u1", "u2"], "cost": 10},
    "gene": {"features": ["gene"], "cost": 40},
}


@pytest.fixture(scope="module")
def clinic():
    """b1 and b2 together nearly match the scan, and gene is a copy of b3."""
    random, rows = np.random.default_rng(0), 1500
    age, mri, b3 = random.normal(size=(3, rows))
    names = [name for panel in PANELS.values() for name in panel["features"]]
    X = pd.DataFrame(random.normal(size=(rows, len(names))), columns=names)
    X = X.assign(age=age, mri=mri, b3=b3, gene=b3 + X.gene / 20)
    X = X.assign(b1=mri + 0.45 * X.b1, b2=mri + 0.45 * X.b2)
    return X, age + 1.5 * mri + b3 + random.logistic(size=rows) > 0


@pytest.fixture(scope="module")
def thrifty(selected, clinic):
    return selected(*clinic, panels=PANELS)


def chosen(conclusion):
    return set(words.names(conclusion.choice.subset, conclusion.rules.features))


def test_a_great_saving_is_worth_a_slight_loss(thrifty):
    conclusion, findings = thrifty
    assert chosen(conclusion) == {"age", "b1", "b2", "b3"}
    assert findings.subsets.cost[0] == 60
    assert "It costs 60, and needs the panel blood." in findings.answer
    assert any("tolerance was widened" in sentence for sentence in findings.answer)
    best, overview = findings.costs.iloc[-1], findings.overview.iloc[0]
    assert best.cost > 1470 and 0.004 < best.score - overview.score < 0.02
    # The outer folds may spend no more than the answer, so the scan does not flatter them.
    assert overview.expected_score == pytest.approx(overview.score, abs=0.003)


def test_each_panel_has_a_verdict(thrifty):
    panels = thrifty[1].panels.set_index("panel")
    assert panels.verdict.to_dict() == dict.fromkeys(PANELS, "replaceable") | {"urine": "unneeded"}
    assert panels.replaced_by["scan"] == panels.replaced_by["gene"] == [["blood"]]
    assert panels.used["blood"] == ["b1", "b2", "b3"]
    assert panels.loss_low["blood"] > 0.1 > panels.loss["scan"] > 0


def test_a_tolerance_that_is_given_is_kept(selected, clinic):
    conclusion, findings = selected(*clinic, panels=PANELS, tolerance=0.002)
    assert chosen(conclusion) == {"age", "mri", "gene"}
    assert findings.overview.tolerance[0] == 0.002
    assert findings.panels.set_index("panel").verdict["scan"] == "essential"


def test_prices_are_what_a_flip_changes(thrifty):
    selection = thrifty[0].selection
    landscape, likelihood = selection.search.landscape, selection.likelihood

    def paid(subset):
        return likelihood.gain(subset) / landscape.unit - landscape.score(subset)

    for subset in map(int, np.random.default_rng(0).integers(0, 2**14, 3) & 0b10101001110111):
        changes = [abs(paid(subset ^ flip) - paid(subset)) for flip in likelihood.flips]
        assert landscape.prices(subset) == pytest.approx(changes)


def test_a_climb_buys_and_sheds_a_panel_that_no_single_feature_moves(selected):
    random = np.random.default_rng(1)
    X = pd.DataFrame(random.normal(size=(400, 5)), columns=list("abcde"))
    y = X.a + X.b + X.c + random.normal(size=400)
    panels = {"three": {"features": list("abc"), "cost": 1}}
    selection = selected(X, y, panels=panels)[0].selection
    likelihood, unit, three = selection.likelihood, selection.pilot.unit, 0b11100

    def end(start, share):
        rate = share * likelihood.gain(three) / unit
        landscape = PricedLandscape(likelihood, 3, unit, selection.tariff, rate)
        return Climber(landscape, selection.space, selection.budget).optimum(start)

    assert (end(0, 0.7), end(three, 1.3)) == (three, 0)


def test_a_feature_is_not_essential_because_its_stand_in_is_dear(selected):
    random = np.random.default_rng(2)
    X = pd.DataFrame(random.normal(size=(400, 4)), columns=["cheap", "dear", "slight", "noise"])
    X["dear"] = X.cheap + X.dear / 50
    y = X.cheap + X.slight / 12 + random.normal(size=400)
    costs = {"cheap": 1, "dear": 1e9, "slight": 1e3, "noise": 1}
    conclusion, findings = selected(X, y, costs=costs)
    assert chosen(conclusion) == {"cheap"}
    assert findings.verdicts.replaced_by.tolist()[:2] == [[["dear"]], [["cheap"]]]
