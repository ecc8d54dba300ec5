import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive.damage import damaged

from lonscope import tables
from lonscope.errors import InputError
from lonscope.settings import Settings
from lonscope.workflow.costs import with_costs
from lonscope.workflow.read import read_table

FEATURES = ["größe", "blood pressure"]
THREE = ["a, b", "7", "=c d"]
COSTS = "größe,1250.5\nblood pressure,0\n"


@pytest.mark.parametrize(
    "content",
    [
        COSTS,
        "Price list,\n\ntest,price\n" + COSTS + ",\nTotal,1250.5\n",
        "Feature;Cost;\r\nGröße ;1.250,50 €;\r\nBlood Pressure;0 €;\r\n".encode("cp1252"),
        "note\tcost\tfeature\nslow\t1250.5\tgröße\n\t0\tblood pressure\n".encode("utf-16"),
        "a dropped column,3\n" + COSTS * 2,
    ],
)
def test_costs(save, content):
    assert tables.read_costs(save(content), FEATURES) == {"größe": 1250.5, "blood pressure": 0}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("grose,1\nblood pressure,2", "no column 'grose' for row 1.*Did you mean 'größe'"),
        ("größe,1\nblood pressure,-2", "row 2: '-2'"),
        ("größe,free\nblood pressure,2", "row 1: 'free'"),
        ("größe,1,5\nblood pressure,2", "Row 1 .* one feature and its cost"),
        ("größe;1,250\nblood pressure;2", r"decimals or thousands \(row 1: '1,250'\)"),
        (COSTS + "größe,2", "Row 3 .* a second cost"),
        ("feature,cost", "names none of the features"),
    ],
)
def test_bad_costs(save, content, message):
    with pytest.raises(InputError, match=message):
        tables.read_costs(save(content), FEATURES)


@pytest.mark.parametrize(
    "content",
    [
        "001\n110\n000",
        '# Three subsets\r\n 001 \r\n\r\n\'110\r\n"000",\r\n'.encode("utf-8-sig"),
        "0,0,1\n1,1,0\n0,0,0\n",
        "bits\n001\n110\n000\n".encode("utf-16"),
        'Optima\nfitness;Bits;features\n0,5;001;c\n1;110;"a;b"\n0;000;\n',
    ],
)
def test_subsets(save, content):
    assert tables.read_subsets(save(content), THREE) == [1, 6, 0]


@pytest.mark.parametrize(
    "content",
    [
        '=C D\n"a, b",7\n7\n',
        "001\n7; a, b\n7\n",
        'score,features\n1,\'=c d\n2,"a, b | 7"\n3,7\n',
        'features,score\n"[""=c d""]",1\n"[""a, b"", ""7""]",2\n[7],3\n',
    ],
)
def test_subsets_by_name(save, content):
    assert tables.read_subsets(save(content), THREE) == [1, 6, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("110\n7,=c e\n", "no column '=c e' for line 2 .* Did you mean '=c d'"),
        ("110\n1\n", "Line 2 .* has 1 bit, but the table has 3 features.*leading zeros"),
        ("110\n1.1E+2\n", "Line 2 .* is not a bit string"),
        ("11,1\n", "Line 1 .* is not a bit string"),
        ("bits,fitness\n", "no subsets"),
    ],
)
def test_bad_subsets(save, content, message):
    with pytest.raises(InputError, match=message):
        tables.read_subsets(save(content), THREE)


TESTS = ["größe", "sodium", "urea", "cost"]
PANELS = "sodium,Blood,12.5\nurea,Blood,12.5\ncost,,3\n"


@pytest.mark.parametrize(
    "content",
    [
        PANELS,
        "Our prices\ntest,group,price\n\n" + PANELS,
        "Panel;Cost;Feature\r\nBlood;12,50 €;Urea\r\nblood. ;;SODIUM\r\n;3 €;cost\r\n".encode(
            "cp1252"
        ),
        "feature,panel,price,note\nurea,Blood,,\nsodium,Blood,12.5,slow\ncost,,3\nurea,Blood\n",
    ],
)
def test_panels(save, content):
    assert tables.read_panels(save(content), TESTS) == {
        "Blood": {"features": ["sodium", "urea"], "cost": 12.5},
        "cost": {"features": ["cost"], "cost": 3},
    }


def test_a_dropped_column_may_carry_its_panels_cost(save):
    found = tables.read_panels(save("dropped,Blood,9\nurea,Blood,\nTotal,,9\n"), ["urea"])
    assert found == {"Blood": {"features": ["urea"], "cost": 9}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PANELS + "größe,Blood,4", "Row 4 .* 'Blood' a second cost"),
        (PANELS + "urea,Urine,4", "Row 4 .* is in 'Blood' already"),
        (PANELS + "größe,,", "no cost for 'größe'"),
        (PANELS + "grose,Tape,1", "Did you mean 'größe'"),
        ("sodium,Blood,12,5", "Row 1 .* a feature, its panel and a cost"),
        ("sodium,Blood,-1", "not a number of 0 or more"),
        ("sodium,12.5", "Write feature,panel,cost rows"),
        ("feature,panel,cost", "names none of the features"),
    ],
)
def test_bad_panels(save, content, message):
    with pytest.raises(InputError, match=message):
        tables.read_panels(save(content), TESTS)


def test_a_panel_column_among_the_costs_is_not_passed_over(save, capsys):
    header = "feature,panel,cost\n"
    dataset = tables.read(pd.DataFrame(np.eye(8)[:, :4], columns=TESTS), [0, 1] * 4, as_is=True)
    settings = with_costs(Settings(), save(header + PANELS), None, dataset)
    assert (settings.costs, settings.panels["Blood"]["cost"]) == (None, 12.5)
    assert "read as --panels" in capsys.readouterr().err
    settings = with_costs(Settings(), save(header + "urea,Blood,1\nsodium,Blood,2"), None, dataset)
    assert (settings.costs, settings.panels) == ({"urea": 1, "sodium": 2}, None)
    assert "each feature is paid for by itself" in capsys.readouterr().err


def test_a_column_that_was_dropped_may_stay_in_the_price_lists(save):
    patients = pd.DataFrame(np.eye(8)[:, :3], columns=["age", "weight", "waist"])
    given = {"y": [0, 1] * 4, "drop": "weight"}
    panels = read_table(patients, panels=save("weight,Tape,2\nwaist,Tape,"), **given)[1].panels
    assert panels == {"Tape": {"features": ["waist"], "cost": 2}}
    assert read_table(patients, costs=save("Weight,2\nage,1"), **given)[1].costs == {"age": 1}


@given(damaged("feature,panel,cost\n" + PANELS))
def test_damaged_panels(save, content):
    try:
        panels = tables.read_panels(save(content), TESTS).values()
    except InputError:
        return
    assert all(set(each["features"]) <= set(TESTS) and each["cost"] >= 0 for each in panels)


@given(damaged("feature,cost\n" + COSTS))
def test_damaged_costs(save, content):
    try:
        costs = tables.read_costs(save(content), FEATURES)
    except InputError:
        return
    assert all(name in FEATURES and 0 <= cost < math.inf for name, cost in costs.items())


@given(st.sampled_from(["001\n110\n", "bits,fitness\n001,0.5\n"]).flatmap(damaged))
def test_damaged_subsets(save, content):
    try:
        subsets = tables.read_subsets(save(content), THREE)
    except InputError:
        return
    assert subsets and set(subsets) <= set(range(8))
