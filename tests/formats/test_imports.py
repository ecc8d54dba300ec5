import gzip
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.damage import damaged

from lonscope import formats
from lonscope.errors import InputError
from lonscope.runtime import files

TRACE = "run,fit1,node1,fit2,node2\n1,1.5,001,2.5,011\n1,2.5,011,2.5,011\n2,1.5,001,2.5,011\n"
NODES, EDGES = "1 -3.5 2.5\n2 -1 4\n3 -1 1\n", "1 1 0.75\n1 2 0.25\n2 1 1\n"
GRAPHML = """<graphml>
<key id="f" for="node" attr.name="fitness"/>
<key id="w" for="edge" attr.name="weight"><default>2</default></key>
<graph edgedefault="directed">
<edge source="001" target="011"/>
<node id="001"><data key="f">1.5</data></node>
<node id="011"><data key="f">2.5</data></node>
<edge source="011" target="011"><data key="w">1</data></edge>
</graph>
</graphml>
"""


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def whole(nodes=NODES, edges=EDGES):
    return zipped({"nk.nodes": nodes, "nk.edges": edges, "__MACOSX/._nk.nodes": "\0\5"})


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    file = tmp_path_factory.mktemp("imports") / "lon"

    def read(content, **options):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return formats.read(file, **options)

    return read


SAME = {
    "trace": TRACE,
    "Windows": TRACE.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 with tabs": TRACE.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(TRACE.encode()),
    "decimal commas": TRACE.replace(",", ";").replace(".", ","),
    "title and empty rows": "My runs,,,,\n\n" + TRACE.upper().replace("\n", ",\n,,,,\n"),
    "quotes and spaces": "\n".join('"' + row.replace(",", '", "') + '"' for row in TRACE.split()),
    "column order": "\n".join(",".join(row.split(",")[::-1]) for row in TRACE.split()),
    "two traces joined": TRACE.replace("\n2", "\nrun,fit1,node1,fit2,node2\n2"),
    "one file of runs": TRACE.replace(",", "  ").replace("fit", "Fitness"),
    "no header": TRACE.replace(",", " ").partition("\n")[2],
    "runs": zipped(
        {
            "nk/run1.dat": "1.5 001 2.5 011\r\n2.5 011 2.5 011\r\n",
            "nk/run2.dat": "1.5\t001\t2.5\t011",
            "nk/run3.dat": "",
            "__MACOSX/nk/._run1.dat": "\0\5",
            "README.txt": "Two runs.",
        }
    ),
    "graphml": GRAPHML,
    "graphml in UTF-16": ('<?xml version="1.0" encoding="UTF-16"?>' + GRAPHML).encode("utf-16"),
}


@pytest.mark.parametrize("name", SAME)
def test_every_spelling_gives_the_same_lon(read, name):
    lon = read(SAME[name])
    assert lon.optima[["bits", "fitness", "level", "size", "returns"]].values.tolist() == [
        ["001", 1.5, 0, 1, 0],
        ["011", 2.5, 1, 2, 1],
    ]
    assert lon.edges.values.tolist() == [["001", "011", 2, "improving"]]
    assert lon.features == ("x0", "x1", "x2")


def test_an_enumerated_lon_keeps_fractions_and_isolated_optima(read):
    lon = read(whole(), minimise=True)
    assert lon.optima[["fitness", "level", "returns", "basin", "is_global"]].values.tolist() == [
        [-3.5, 1, 0.75, 2.5, True],
        [-1, 0, 0, 4, False],
        [-1, 0, 0, 1, False],
    ]
    assert lon.edges.values.tolist() == [
        ["1", "2", 0.25, "deteriorating"],
        ["2", "1", 1, "improving"],
    ]
    assert lon.features == () and lon.minimise


@pytest.mark.parametrize(
    ("content", "minimise", "warning"),
    [
        (TRACE, None, None),
        (TRACE, True, "Leave out minimise=True"),
        (TRACE.replace("2.5", "0.5"), None, "Pass minimise=True"),
        (TRACE.replace("2.5", "0.5"), True, None),
        (whole(), None, "usually minimised"),
        (whole(), False, None),
        (TRACE.replace("2,1.5", "2,1.25"), None, "Line 4 of lon gives 1.25 after 1.5"),
    ],
)
def test_warnings(read, capsys, content, minimise, warning):
    assert read(content, minimise=minimise).minimise == bool(minimise)
    said = capsys.readouterr().err
    assert warning in said if warning else not said


BAD = {
    "Line 3 of lon has 'x' as its fitness": TRACE.replace("1,2.5,011,2.5", "1,x,011,2.5"),
    "Line 2 of lon has 'inf'": TRACE.replace("1.5", "inf"),
    "Line 5 of lon has 3 values": TRACE + "3,1.5,001",
    "Line 5 of lon has 'Total' as its run": TRACE + "Total,5.5,13,7.5,33",
    "Line 2 of lon has a node id that is empty": TRACE.replace("001", ""),
    "Line 2 of lon has a node id of 20,001 bytes": TRACE.replace("001", "1" * 20_001),
    "Line 2 of lon cannot be read": TRACE.replace("001", '"001'),
    "Line 2 .*'1,500'.* decimals or thousands": TRACE.replace(",", ";").replace(".5", ",500"),
    "Line 1 of lon does not start a LON": "a,b,c,d,e\n1,2,3,4,5\n",
    "in one zip file": NODES,
    "holds no optima": TRACE.split()[0],
    "is empty": "\n",
    "Line 4 of nk.edges names node '9'": whole(edges=EDGES + "1 9 1"),
    "Line 1 of nk.edges has -1 as its weight": whole(edges="1 2 -1"),
    "Line 4 of nk.nodes lists node '2' a second time": whole(nodes=NODES + "2 0 1"),
    "Line 2 of run1.dat has 3 values": zipped({"run1.dat": "1 a 2 b\n2 b 3"}),
    "1 .nodes and 0 .edges": zipped({"nk.nodes": NODES}),
    "several folders": zipped({"a/run1.dat": "1 a 2 b", "b/run1.dat": "1 a 2 b"}),
    "is damaged": whole()[:-30],
    "Line 9 of lon is not valid XML": GRAPHML.replace("</graph>", "</graf>"),
    "Line 6 of lon has a node without a Fitness": GRAPHML.replace("fitness", "score"),
    "Line 7 of lon has a node that repeats an id": GRAPHML.replace('id="011"', 'id="001"'),
    "Line 5 of lon has an edge to '111'": GRAPHML.replace('source="001"', 'source="111"'),
    "Line 4 of lon has undirected edges": GRAPHML.replace("directed", "undirected"),
    "Line 1 of lon declares an XML entity": '<!DOCTYPE graphml [<!ENTITY a "b">]>' + GRAPHML,
    "starts with <html>": "<html></html>",
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_names_its_line(read, message):
    with pytest.raises(InputError, match=message):
        read(BAD[message])


def test_a_wrong_format_is_refused(read):
    with pytest.raises(InputError, match="is XML, which does not fit format='trace'"):
        read(GRAPHML, format="trace")


def test_the_limit_on_size_holds_for_what_is_unpacked(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 5000)
    with pytest.raises(InputError, match="the limit for a file of its kind once unpacked"):
        read(zipped({"run1.dat": "1 a 2 b\n" * 1000}))


@settings(max_examples=200)
@given(
    content=st.sampled_from([TRACE, GRAPHML, SAME["no header"], SAME["runs"], whole()]).flatmap(
        damaged
    )
    | st.builds(whole, damaged(NODES), damaged(EDGES)),
    minimise=st.sampled_from([None, True]),
)
def test_a_damaged_file_gives_a_clear_error_or_a_valid_lon(read, content, minimise):
    try:
        lon = read(content, minimise=minimise)
    except InputError:
        return
    assert lon.optima.bits.is_unique and lon.optima.bits.is_monotonic_increasing
    assert np.isfinite(lon.optima.fitness).all() and lon.optima.is_global.any()
    assert {*lon.edges.source, *lon.edges.target} <= set(lon.optima.bits)
    assert (lon.edges.weight > 0).all() and (lon.edges.source != lon.edges.target).all()
    assert not lon.edges.duplicated(["source", "target"]).any()
