import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.studies import lon_of, scattered, structured

from lonscope.report.graph import layout
from lonscope.report.graph.drawing import Drawing
from lonscope.report.plots.short_names import short_names


def test_thinning_keeps_every_optimums_way_up():
    lon = structured(scattered(tuple("abcdefghijklmnop"), 120))
    whole, thin = (Drawing.of(lon, 120, limit).edges for limit in (1000, 110))
    assert (len(whole), len(thin)) == (len(lon.edges), 110)
    climbers = [set(edges.source[edges.kind == "improving"]) for edges in (whole, thin)]
    assert climbers[0] == climbers[1]


def test_a_plateau_that_is_cut_keeps_its_true_size_and_weight():
    fitness = {"100": 2, "001": 1, "010": 1, "011": 1}
    escapes = [("001", "010", 1), ("010", "011", 1), ("001", "100", 2), ("011", "100", 3)]
    drawing = Drawing.of(structured(lon_of(fitness, escapes, "abc")), 2, 10)
    assert list(drawing.members) == [1, 3]
    assert drawing.links.to_numpy().tolist() == [[1, 0, 5, "improving"]]


def test_like_subsets_stand_together():
    rows = ["11110000", "11100000", "01110000", "00001111", "00000111", "00001110"]
    x = layout.by_features(np.array([[bit == "1" for bit in row] for row in rows]))[:, 0]
    assert x[:3].max() < 0.2 and x[3:].min() > 0.8


def test_the_funnels_of_an_imported_lon_do_not_mix():
    fitness = dict(zip("abcdef", range(6, 0, -1), strict=True))
    escapes = [("c", "a", 1), ("d", "b", 1), ("e", "a", 1), ("f", "d", 1)]
    x = Drawing.of(structured(lon_of(fitness, escapes)), 10, 10).optima.set_index("bits").x
    assert x[list("ace")].max() < x[list("bdf")].min()


def test_long_names_keep_the_words_that_tell_them_apart():
    names = tuple(f"Questionnaire item {n} about the quality of life in week 3" for n in (7, 12))
    assert list(short_names((*names, "age")).values()) == [
        "Questionnaire …7 …3",
        "Questionnaire …12 …3",
        "age",
    ]


@given(st.lists(st.text("aB _\n年", max_size=4), min_size=1, unique=True), st.integers(0, 40))
def test_short_names_are_short_and_distinct(middles, padding):
    names = tuple("x" * padding + middle + "y" * padding for middle in middles)
    labels = short_names(names).values()
    assert len(set(labels)) == len(names)
    assert max(map(len, labels)) <= 34


def test_more_columns_than_optima_are_laid_out_as_their_principal_components():
    bits = np.random.default_rng(0).random((8, 300)) < 0.1
    components = np.linalg.svd(bits - bits.mean(axis=0), full_matrices=False)[0]
    x = layout.by_features(bits)[:, 0]
    assert abs(np.corrcoef(x, components[:, 0])[0, 1]) == pytest.approx(1)
