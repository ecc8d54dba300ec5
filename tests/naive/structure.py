"""Plateaus, funnels and metrics of a networkx LON, straight from their definitions."""

import math

import networkx as nx


def plateaus(lon):
    """Each optimum's plateau, named by its smallest bits."""
    level = dict(lon.nodes(data="level"))
    neutral = nx.Graph((a, b) for a, b in lon.edges if level[a] == level[b])
    neutral.add_nodes_from(lon)
    return {bits: min(part) for part in nx.connected_components(neutral) for bits in part}


def compress(lon):
    plateau = plateaus(lon)
    compressed = nx.DiGraph()
    compressed.add_nodes_from((each, lon.nodes[each]) for each in plateau.values())
    for a, b, weight in lon.edges(data="weight"):
        if lon.nodes[b]["level"] > lon.nodes[a]["level"]:
            ends = plateau[a], plateau[b]
            before = compressed.get_edge_data(*ends, {"weight": 0})["weight"]
            compressed.add_edge(*ends, weight=before + weight)
    return compressed


def funnels(lon):
    """The sink that each optimum reaches by always taking the heaviest way up."""
    plateau, compressed = plateaus(lon), compress(lon)
    ranked = sorted(lon, key=lambda bits: (-lon.nodes[bits]["level"], bits.count("1"), bits))
    order = list(dict.fromkeys(plateau[bits] for bits in ranked))

    def sink(start):
        ways = compressed[start]
        if not ways:
            return start
        return sink(min(ways, key=lambda way: (-ways[way]["weight"], order.index(way))))

    return {bits: sink(plateau[bits]) for bits in lon}


def reach(lon):
    """The probability of each optimum's likeliest path to a global one."""
    costs = nx.DiGraph()
    costs.add_nodes_from(lon)
    for a, b, weight in lon.edges(data="weight"):
        costs.add_edge(b, a, weight=-math.log(weight / lon.out_degree(a, "weight")))
    best = [bits for bits, is_global in lon.nodes(data="is_global") if is_global]
    lengths = nx.multi_source_dijkstra_path_length(costs, best)
    return {bits: math.exp(-length) for bits, length in lengths.items()}


def metrics(lon, n_features=None):
    """``n_features`` is given for an enumerated landscape."""
    top = max(level for _, level in lon.nodes(data="level"))
    best = [bits for bits, level in lon.nodes(data="level") if level == top]
    compressed = compress(lon)
    sinks = [each for each, degree in compressed.out_degree if degree == 0]
    basin = dict(lon.nodes(data="basin"))

    def share(value):
        total = sum(value(bits) for bits in lon)
        return sum(value(bits) for bits in best) / total if total > 0 else None

    return {
        "optima": len(lon),
        "edges": lon.number_of_edges(),
        "global_optima": len(best),
        "optima_density": n_features and len(lon) / 2**n_features,
        "compressed_optima": len(compressed),
        "neutral_proportion": 1 - len(compressed) / len(lon),
        "global_strength": share(lambda bits: lon.in_degree(bits, "weight")),
        "funnels": len(sinks),
        "global_funnels": len(set(sinks) & set(best)),
        "global_basin": share(basin.get),
        "global_log_basin": share(lambda bits: math.log(basin[bits])),
    }
