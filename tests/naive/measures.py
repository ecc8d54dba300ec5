"""The measures of a landscape and of a network, straight from their definitions."""

from itertools import combinations

import networkx as nx
import numpy as np
from scipy.stats import spearmanr

from lonscope.fitness.objective import FAILED


def spearman(first, second):
    is_tied = len(set(first)) < 2 or len(set(second)) < 2
    return None if is_tied else spearmanr(first, second).statistic


def of_landscape(levels, free):
    """``levels`` has each allowed subset's, and ``free`` the features that are not kept."""
    scored = {subset: level for subset, level in levels.items() if level != FAILED}
    best = [subset for subset in scored if scored[subset] == max(scored.values())]
    distances = [min((subset ^ each).bit_count() for each in best) for subset in scored]
    steps = [(scored[s], scored[s ^ flip]) for s in scored for flip in free if s ^ flip in scored]
    moves = any(before != after for before, after in steps)
    return {
        "fitness_distance_correlation": spearman(list(scored.values()), distances),
        "autocorrelation": np.corrcoef(np.array(steps).T)[0, 1] if moves else None,
        "neutrality": np.mean([before == after for before, after in steps]) if steps else None,
        **_epistasis(scored, free),
        **_fits(levels, free),
    }


def _epistasis(scored, free):
    changes = []
    for subset in scored:
        for a, b in combinations([flip for flip in free if not subset & flip], 2):
            if {subset | a, subset | b, subset | a | b} <= scored.keys():
                products = [
                    (scored[subset | x] - scored[subset])
                    * (scored[subset | x | y] - scored[subset | y])
                    for x, y in ((a, b), (b, a))
                ]
                changes += [sum(each < 0 for each in products)] if all(products) else []
    return {
        f"{kind}_epistasis": changes.count(count) / len(changes) if changes else None
        for count, kind in enumerate(("magnitude", "sign", "reciprocal_sign"))
    }


def _fits(levels, free):
    fits = dict.fromkeys(("roughness_to_slope", "walsh_1", "walsh_2"))
    values = np.array(list(levels.values()), float)
    if FAILED in levels.values() or not np.ptp(values):
        return fits
    held = np.array([[bool(subset & flip) for flip in free] for subset in levels])
    design = np.column_stack([held, np.ones(len(held))])
    fit = np.linalg.lstsq(design, values, rcond=None)[0]
    if (slope := np.abs(fit[:-1]).mean()) > 1e-9:
        fits["roughness_to_slope"] = (values - design @ fit).std() / slope
    if len(levels) == 2 ** len(free):
        for order in range(1, max(2, len(free)) + 1):
            terms = combinations(range(len(free)), order)
            weights = [(values * (-1) ** held[:, term].sum(axis=1)).mean() for term in terms]
            fits[f"walsh_{order}"] = sum(np.square(weights)) / values.var()
    return fits


def of_network(lon):
    """Those that need no plateaus."""
    import igraph

    directed = lon.to_networkx()
    joined = nx.Graph()
    joined.add_nodes_from(directed)
    for a, b, weight in directed.edges(data="weight"):
        joined.add_edge(a, b, weight=weight + joined.get_edge_data(a, b, {"weight": 0})["weight"])
    weights = "weight" if joined.edges else None
    barrat = igraph.Graph.from_networkx(joined).transitivity_local_undirected(None, "zero", weights)
    degrees = {joined.degree[node] for edge in joined.edges for node in edge}
    nodes, strength = directed.nodes, directed.out_degree(weight="weight")
    shares = {a: {b: e["weight"] / strength[a] for b, e in directed[a].items()} for a in directed}
    shares = {node: each for node, each in shares.items() if each}
    theirs = [sum(nodes[b]["fitness"] * p for b, p in each.items()) for each in shares.values()]
    lengths = nx.multi_source_dijkstra_path_length(
        directed.reverse(),
        {node for node in nodes if nodes[node]["is_global"]},
        weight=lambda _, source, e: (strength[source] + nodes[source]["returns"]) / e["weight"],
    )
    lengths = [length for length in lengths.values() if length]
    disparities = [sum(p**2 for p in each.values()) for each in shares.values()]
    return {
        "clustering": nx.average_clustering(joined),
        "weighted_clustering": np.mean(barrat),
        "assortativity": nx.degree_assortativity_coefficient(joined) if len(degrees) > 1 else None,
        "disparity": np.mean(disparities) if shares else None,
        "neighbour_fitness_correlation": spearman(
            [nodes[node]["fitness"] for node in shares], np.round(theirs, 12).tolist()
        ),
        "path_length": np.mean(lengths) if lengths else None,
    }
