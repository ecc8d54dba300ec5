import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive.damage import damaged

from lonscope import tables
from lonscope.errors import InputError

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
