from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import costs
from lonscope import LONSelector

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
    return selected(*clinic, panels=PANELS, tolerance=0.02)


def chosen(answer):
    return set(answer.table.names(answer.subset))


def test_the_cheapest_subset_within_the_tolerance_is_recommended(thrifty):
    answer, findings = thrifty
    assert chosen(answer) == {"age", "b1", "b2", "b3"}
    assert findings.subsets.cost[0] == 60
    assert "It costs 60, and needs the panel blood." in findings.answer
    best, overview = findings.costs.iloc[-1], findings.overview.iloc[0]
    assert best.cost > 1470 and 0.004 < best.score - overview.score < overview.tolerance == 0.02
    # The outer folds may spend no more than the answer, so the scan does not flatter them.
    assert overview.expected_score == pytest.approx(overview.score, abs=0.003)


def test_each_panel_has_a_verdict(thrifty):
    panels = thrifty[1].panels.set_index("panel")
    assert panels.verdict.to_dict() == dict.fromkeys(PANELS, "replaceable") | {"urine": "unneeded"}
    assert panels.replaced_by["scan"] == panels.replaced_by["gene"] == [["blood"]]
    assert panels.used["blood"] == ["b1", "b2", "b3"]
    assert panels.loss_low["blood"] > 0.1 > panels.loss["scan"] > 0


def test_no_saving_widens_the_tolerance_and_the_next_cheaper_subset_is_shown(selected, clinic):
    answer, findings = selected(*clinic, panels=PANELS)
    overview = findings.overview.iloc[0]
    assert chosen(answer) == {"age", "mri", "gene"}
    assert overview.tolerance == pytest.approx(overview.gain / 100)
    assert findings.panels.set_index("panel").verdict["scan"] == "essential"
    assert any("without mri and gene, costs 60 and scores 0.859" in s for s in findings.answer)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_cheapest_good_subset_of_all(seed):
    found, least = costs.cheapest_and_least(*costs.priced_table(seed, columns=8))
    assert found == least


def test_the_selector_takes_panels(clinic):
    selector = LONSelector("additive", panels=PANELS, tolerance=0.02).fit(*clinic)
    assert set(selector.get_feature_names_out()) == {"age", "b1", "b2", "b3"}
    assert selector.subsets_.cost[0] == 60


def test_a_climb_buys_and_sheds_a_panel_that_no_single_feature_moves(selected):
    random = np.random.default_rng(1)
    X = pd.DataFrame(random.normal(size=(400, 5)), columns=list("abcde"))
    y = X.a + X.b + X.c + random.normal(size=400)
    selection = selected(X, y, panels={"three": {"features": list("abc"), "cost": 1}})[0].selection
    three = selection.table.named("abc")

    def end(start, share):
        rate = share * selection.models.sketch.evidence(three)
        return replace(selection.landscape, price=3, rate=rate).climb(start)

    assert end(frozenset(), 0.7) >= three
    assert not end(three, 1.3) & three


def test_a_feature_is_not_essential_because_its_stand_in_is_dear(selected):
    random = np.random.default_rng(2)
    X = pd.DataFrame(random.normal(size=(400, 4)), columns=["cheap", "dear", "slight", "noise"])
    X["dear"] = X.cheap + X.dear / 50
    y = X.cheap + X.slight / 12 + random.normal(size=400)
    costs = {"cheap": 1, "dear": 1e9, "slight": 1e3, "noise": 1}
    answer, findings = selected(X, y, costs=costs)
    assert chosen(answer) == {"cheap"}
    assert findings.verdicts.replaced_by.tolist()[:2] == [[["dear"]], [["cheap"]]]
