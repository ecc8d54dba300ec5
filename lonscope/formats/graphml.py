"""GraphML with lonkit's attribute names.

networkx would merge a repeated node and invent a missing one in silence, and name no line. To
write, it takes seven times the memory: over 20 GB at our limit of edges.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from xml.parsers import expat

import pandas as pd

from lonscope.errors import InputError
from lonscope.formats.network import Network, amount, number, spell
from lonscope.model import LON

#: The GraphML name and type of each column of ``LON.optima`` that is written, if it is there.
_NODE_KEYS = {
    "bits": ("name", "string"),
    "fitness": ("Fitness", "double"),
    "visits": ("Count", "double"),
    "returns": ("returns", "double"),
    "basin": ("basin", "double"),
    "is_global": ("is_global", "boolean"),
    "plateau": ("plateau", "string"),
    "funnel": ("funnel", "string"),
}
#: lonkit looks for ``Count``, and networkx and Gephi for ``weight``.
_EDGE_KEYS = {
    "count": ("Count", "double"),
    "weight": ("weight", "double"),
    "kind": ("kind", "string"),
}
_OPENING = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
)
#: Gephi reports a key of the graph as a fault, so direction and features are in its description.
_DESCRIPTION = re.compile(r"lonscope: fitness is (minimised|maximised); the features are (\[.*\])")


@dataclass(slots=True)
class _Element:
    tag: str
    attributes: dict[str, str]
    place: str
    #: By the key's name, in lower case.
    data: dict[str, str] = field(default_factory=dict)

    def require(self, attribute: str) -> str:
        if attribute not in self.attributes:
            raise InputError(f"{self.place} has a <{self.tag}> without {attribute}. Add it.")
        return self.attributes[attribute]


class _Reader:
    """Hands each node and edge to the network as its element closes."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.open: list[_Element] = []
        self.text: list[str] = []
        self.key_names: dict[str, str] = {}
        self.defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}, "all": {}}
        self.nodes: dict[str, str] = {}
        #: Edges may come before their nodes.
        self.early_edges: list[_Element] = []
        self.graphs = 0
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.CharacterDataHandler = self.text.append
        self.parser.EntityDeclHandler = lambda *_: self.refuse("declares an XML entity")

    @property
    def place(self) -> str:
        return f"Line {self.parser.CurrentLineNumber} of {self.network.name}"

    def refuse(self, fault: str) -> None:
        raise InputError(f"{self.place} {fault}. A LON is one directed graph in plain GraphML.")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.open and tag != "graphml":
            self.refuse(f"starts with <{tag}>")
        self.graphs += tag == "graph"
        if self.graphs > 1 or tag == "hyperedge":
            self.refuse("starts a second graph or a hyperedge")
        if attributes.get("edgedefault") == "undirected" or attributes.get("directed") == "false":
            self.refuse("has undirected edges")
        self.open.append(_Element(tag, attributes, self.place))
        self.text.clear()

    def end(self, tag: str) -> None:
        element = self.open.pop()
        if tag == "data" and (name := self.key_names.get(element.require("key"))):
            self.open[-1].data[name] = "".join(self.text).strip()
        elif tag == "default":
            self.open[-1].data["default"] = "".join(self.text).strip()
        elif tag == "desc" and (own := _DESCRIPTION.fullmatch(_plainly("".join(self.text)))):
            self.network.minimise = own[1] == "minimised"
            self.network.features = _feature_names(own[2])
        elif tag == "key":
            self.add_key(element)
        elif tag == "node":
            self.add_node(element)
        elif tag == "edge":
            known = all(element.require(end) in self.nodes for end in ("source", "target"))
            (self.add_edge if known else self.early_edges.append)(element)
        elif tag == "graph":
            self.finish(element)

    def add_key(self, key: _Element) -> None:
        name = key.attributes.get("attr.name", key.require("id")).casefold()
        self.key_names[key.require("id")] = name
        if "default" in key.data:
            owner = key.attributes.get("for", "all")
            self.defaults.setdefault(owner, {})[name] = key.data["default"]

    def data_of(self, element: _Element) -> dict[str, str]:
        return self.defaults["all"] | self.defaults[element.tag] | element.data

    def add_node(self, node: _Element) -> None:
        data, place, identifier = self.data_of(node), node.place, node.require("id")
        if "fitness" not in data or identifier in self.nodes:
            fault = "that repeats an id" if "fitness" in data else "without a Fitness attribute"
            raise InputError(f"{place} has a node {fault}. Give each node its own.")
        name = self.nodes[identifier] = data.get("name", identifier).strip()
        optimum = self.network.declare(name, number(data["fitness"], "fitness", place), place)
        optimum.visits = amount(data.get("count", "0"), "count", place)
        optimum.returns = amount(data.get("returns", "0"), "returns", place)
        if data.get("basin", "nan").lower() != "nan":
            optimum.basin = amount(data["basin"], "basin", place)

    def add_edge(self, edge: _Element) -> None:
        data = self.data_of(edge)
        source, target = (edge.require(end) for end in ("source", "target"))
        for end in (source, target):
            if end not in self.nodes:
                raise InputError(
                    f"{edge.place} has an edge to {end[:60]!r}, which is no node's id."
                )
        weight = amount(data.get("count", data.get("weight", "1")), "weight", edge.place)
        self.network.escape(self.nodes[source], self.nodes[target], weight, edge.place)

    def finish(self, graph: _Element) -> None:
        for edge in self.early_edges:
            self.add_edge(edge)
        if "minimise" in graph.data:  # Release 1 had these as keys of the graph.
            self.network.minimise = graph.data["minimise"].lower() in ("true", "1")
        if "features" in graph.data:
            self.network.features = _feature_names(graph.data["features"])


def read(text: str, network: Network) -> None:
    try:
        _Reader(network).parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"Line {error.lineno} of {network.name} is not valid XML "
            f"({expat.ErrorString(error.code)}). Mend it, or export the file again."
        ) from None


def _plainly(text: str) -> str:
    """Our JSON escapes all white space but the plain one, so any other is an editor's for it."""
    return re.sub(r"\s", " ", text).strip()


def _feature_names(text: str) -> tuple[str, ...]:
    """Our JSON list of names; none if another tool means something else by ``features``."""
    try:
        names = json.loads(text)
    except (ValueError, RecursionError):
        return ()
    listed = isinstance(names, list) and all(isinstance(name, str) for name in names)
    return tuple(names) if listed and len(set(names)) == len(names) else ()


def write(lon: LON) -> bytes:
    return "\n".join(_lines(lon)).encode()


def _lines(lon: LON) -> Iterator[str]:
    node_keys = {column: key for column, key in _NODE_KEYS.items() if column in lon.optima}
    yield _OPENING
    for owner, keys in (("node", node_keys), ("edge", _EDGE_KEYS)):
        for key, (name, kind) in keys.items():
            yield f'<key id="{key}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
    yield '<graph edgedefault="directed">'
    direction, names = "minimised" if lon.minimise else "maximised", json.dumps(lon.features)
    yield f"<desc>lonscope: fitness is {direction}; the features are {_text(names)}</desc>"
    for row in lon.optima[list(node_keys)].to_dict("records"):
        yield f'<node id="{escape(row["bits"])}">{_data(row)}</node>'
    for source, target, weight, kind in lon.edges.itertuples(index=False):
        data = _data({"count": weight, "weight": weight, "kind": kind})
        yield f'<edge source="{escape(source)}" target="{escape(target)}">{data}</edge>'
    yield "</graph>\n</graphml>\n"


def _data(values: dict[str, str | float]) -> str:
    return "".join(
        f'<data key="{key}">{_text(value)}</data>'
        for key, value in values.items()
        if not pd.isna(value)
    )


def _text(value: str | float) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return escape(value, quote=False) if isinstance(value, str) else spell(value)
