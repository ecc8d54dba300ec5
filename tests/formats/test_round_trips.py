import re
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lonscope import formats
from lonscope.errors import InputError
from lonscope.model import LON, Batch

AWKWARD_IDS = ["007", "7", "a b", 'a"b', "a'b", "x,y", "x;y", "</node>", "größe", "=1+1", "'=2"]
AWKWARD_IDS += ["-0.5_1e-3", "NA", "# 1", "#1", "fit1", "&amp;", "```"]


def lon_of(fitness, weights, returns=0, basin=np.nan, features=(), minimise=False):
    optima = pd.DataFrame({"bits": list(fitness), "fitness": list(map(float, fitness.values()))})
    level = optima.fitness.rank(method="dense", ascending=not minimise).astype(int) - 1
    optima = optima.assign(level=level, visits=1, returns=returns, basin=basin)
    position = list(fitness).index
    edges = pd.DataFrame(
        [(position(source), position(target), n) for (source, target), n in weights.items()],
        columns=["source", "target", "weight"],
    )
    return LON.of([Batch(0, optima, edges)], features, minimise)


@st.composite
def lons(draw, fractions):
    nodes = draw(st.lists(st.sampled_from(AWKWARD_IDS), min_size=1, max_size=6, unique=True))
    values = st.sampled_from([0.0, -1.5, 0.1 + 0.2, 1 / 3, 1e-9, 1234.0, 2.5e17])
    amounts = st.sampled_from([1, 2, 0.25, 1 / 3] if fractions else [1, 2, 5])
    pairs = st.tuples(*[st.sampled_from(nodes)] * 2).filter(lambda pair: pair[0] != pair[1])
    return lon_of(
        {node: draw(values) for node in nodes},
        draw(st.dictionaries(pairs, amounts, max_size=8)) if len(nodes) > 1 else {},
        returns=[draw(st.just(0) | amounts) for _ in nodes],
        basin=[draw(amounts) for _ in nodes] if draw(st.booleans()) else np.nan,
        minimise=draw(st.booleans()),
    )


def assert_same(ours, theirs, columns):
    columns = ["bits", "fitness", "level", "is_global", *columns]
    pd.testing.assert_frame_equal(
        ours.optima[columns], theirs.optima[columns], check_dtype=False, check_exact=True
    )
    assert ours.edges.values.tolist() == theirs.edges.values.tolist()
    assert ours.minimise == theirs.minimise


def write(lon, file, format, paths=()):
    file.write_bytes(formats.encode(lon, format, paths))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("formats") / "lon"


@given(lon=lons(fractions=True))
def test_graphml_keeps_everything(file, lon):
    write(lon, file, "graphml")
    assert_same(formats.read(file), lon, ["visits", "returns", "basin"])


@given(lon=lons(fractions=True) | lons(fractions=False))
def test_ochoa_keeps_the_graph_its_basins_and_its_direction(file, lon):
    write(lon, file, "ochoa")
    assert_same(formats.read(file), lon, ["basin"])


@given(lon=lons(fractions=False))
def test_a_trace_keeps_the_graph(file, lon):
    write(lon, file, "trace")
    back = formats.read(file, minimise=lon.minimise)
    assert_same(back, lon, [])
    alone = ~lon.optima.bits.isin([*lon.edges.source, *lon.edges.target])
    assert back.optima.returns.tolist() == np.maximum(lon.optima.returns, alone).tolist()


@pytest.fixture
def sampled():
    fitness = {"001": 0.5, "011": 0.75, "110": 0.9, "100": 0.6}
    weights = {("001", "011"): 1, ("011", "110"): 2}
    lon = lon_of(fitness, weights, returns=[0, 0, 3, 1], features=["a", "</data>", "größe\n"])
    return lon, [("001", "011", "110"), ("011", "110"), ("100",)]


def test_a_trace_follows_the_runs(sampled, file):
    write(sampled[0], file, "trace", sampled[1])
    assert file.read_text().split() == [
        "run,fit1,node1,fit2,node2",
        "1,0.5,001,0.75,011",
        "1,0.75,011,0.9,110",
        *["1,0.9,110,0.9,110"] * 2,
        "2,0.75,011,0.9,110",
        "2,0.9,110,0.9,110",
        "3,0.6,100,0.6,100",
    ]
    assert formats.read(file).optima.visits.tolist() == [1, 2, 1, 2]


def test_ochoa_has_a_file_for_each_run(sampled, file):
    write(sampled[0], file, "ochoa", sampled[1])
    with zipfile.ZipFile(file) as archive:
        assert archive.namelist() == ["run1.dat", "run2.dat", "run3.dat"]
        assert archive.read("run3.dat") == b"0.6 100 0.6 100\n"
    assert_same(formats.read(file), sampled[0], ["returns", "size"])


def test_paths_may_leave_a_pruned_lon(sampled, file):
    lon = sampled[0].above(0.7)
    write(lon, file, "trace", sampled[1])
    assert formats.read(file).edges.values.tolist() == [["011", "110", 2, "improving"]]


def test_graphml_keeps_the_features_and_opens_in_networkx(sampled, file):
    write(sampled[0], file, "graphml")
    assert formats.read(file).features == sampled[0].features
    graph = nx.read_graphml(file)
    assert graph.nodes["110"]["Fitness"] == 0.9
    assert graph.edges["011", "110"]["weight"] == 2


@pytest.mark.parametrize(("weight", "cause"), [(0.5, "fractions"), (10**9, "limit")])
def test_a_trace_refuses_what_it_cannot_hold(weight, cause, tmp_path):
    lon = lon_of({"a": 1, "b": 2}, {("a", "b"): weight})
    with pytest.raises(InputError, match=f"{cause}.*format='graphml'"):
        write(lon, tmp_path / "trace.csv", "trace")
    assert not (tmp_path / "trace.csv").exists()


def test_a_trace_says_what_it_loses_and_holds_no_formula(file, capsys):
    lon = lon_of({"=1+1": 1, "-0.5_2": 2}, {("=1+1", "-0.5_2"): 1}, basin=3, minimise=True)
    write(lon, file, "trace")
    said = capsys.readouterr().err
    assert "basins" in said and "minimise=True" in said
    assert file.read_text().split()[1] == "1,1,'=1+1,2,-0.5_2"


def test_an_unknown_format(sampled):
    with pytest.raises(InputError, match="Did you mean 'graphml'"):
        formats.encode(sampled[0], "graphmll")


def test_graphml_has_no_key_of_the_graph_and_release_1s_is_still_read(file):
    lon = lon_of({"01": 1, "11": 2}, {("01", "11"): 1}, features=["a", "Δ"], minimise=True)
    text = formats.encode(lon, "graphml").decode()
    assert set(re.findall(r' for="(\w+)"', text)) == {"node", "edge"}
    keys = (
        '<key id="minimise" for="graph" attr.name="minimise" attr.type="boolean"/>\n'
        '<key id="features" for="graph" attr.name="features" attr.type="string"/>\n'
    )
    data = '<data key="minimise">true</data><data key="features">["a", "Δ"]</data>'
    for content in (text, re.sub("<desc>.*", data, text).replace("<key", f"{keys}<key", 1)):
        file.write_bytes(content.encode())
        assert (formats.read(file).minimise, formats.read(file).features) == (True, ("a", "Δ"))


def test_a_no_break_space_in_a_name_or_around_it_loses_no_name(tmp_path):
    nodes = '<node id="01"><data key="f">1</data></node>'
    own = 'lonscope: fitness is minimised; the features are ["a\\u00a0b", "c d"]'
    for description in (own, own.replace(" ", "\u00a0")):
        graph = f'<key id="f" attr.name="fitness"/><graph><desc>{description}</desc>{nodes}</graph>'
        (file := tmp_path / "lon.graphml").write_text(f"<graphml>{graph}</graphml>", "utf-8")
        lon = formats.read(file)
        assert lon.minimise and lon.features == ("a\u00a0b", "c d")
