"""Small LONs put straight into the graph, and all that a study holds there."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from lonscope import loader
from lonscope.model import Batch
from lonscope.queries import library
from lonscope.queries.structure import Structure
from lonscope.record import FINISHED

#: Bits and level. The plateaus are {0001, 0011, 0101}, {1000, 1100} and three lone optima.
OPTIMA = {"0001": 9, "0011": 9, "0101": 9, "1000": 7, "1100": 7, "0110": 5, "1110": 8, "1111": 9}
BASINS = {"0001": 4, "0011": 2, "0101": 1, "1000": 3, "1100": 1, "0110": 2, "1110": 2, "1111": 1}
ESCAPES = {
    ("0011", "0001"): 2,
    ("0101", "0001"): 1,
    ("1000", "1100"): 3,
    ("1100", "0101"): 1,
    ("1000", "0011"): 1,
    ("0110", "1000"): 1,
    ("0110", "1110"): 4,
    ("1110", "0110"): 2,
    ("0001", "1000"): 5,
}


def batch(index, levels, escapes, basins=None):
    bits = list(levels)
    optima = pd.DataFrame({"bits": bits, "level": levels.values(), "visits": 1, "returns": 2})
    optima["fitness"] = optima.level / 10
    optima["basin"] = [basins[each] for each in bits] if basins else np.nan
    rows = [(bits.index(a), bits.index(b), weight) for (a, b), weight in escapes.items()]
    return Batch(
        index, optima, pd.DataFrame(rows, columns=["source", "target", "weight"], dtype=int)
    )


def store(database, name, batches, features="abcd", sampler="ils"):
    """Write the batches as a study and compute its structure. Returns its metrics."""
    with loader.claim(database, name) as writer:
        data = {"rows": None, "features": list(features), "target": None, "task": None}
        writer.create(
            {"sampler": sampler, "features": list(features), "minimise": False}
            | {"created": "2000", "fingerprint": "", "data": json.dumps(data)}
        )
        writer.reopen()
        for each in batches:
            subsets = 2 ** len(features) if sampler == "exhaustive" and each.index == 0 else 0
            loader.write_batch(writer, replace(each, enumerated=subsets), features)
        metrics = Structure(writer).compute()
        writer.update(status=FINISHED, **metrics)
    return metrics


def store_example(database, name):
    return store(database, name, [batch(0, OPTIMA, ESCAPES, BASINS)], sampler="exhaustive")


def ask(database, query, write=False, **parameters):
    return library.run(database, query, parameters, write).to_dict("records")


def contents(database, name):
    """Every node and relationship of a study, but for its name and its time of creation."""
    nodes = {}
    rows = ask(
        database,
        "MATCH (n:Lonscope {study: $study}) RETURN elementId(n) AS id, labels(n) AS labels, n, "
        "[(n)-[r]->(m) | [type(r), r, elementId(m)]] AS links",
        study=name,
    )
    for row in rows:
        own = {k: v for k, v in row["n"].items() if k not in ("study", "created", "source")}
        nodes[row["id"]] = repr((sorted(row["labels"]), sorted(own.items())))
    links = [
        (nodes[row["id"]], kind, repr(sorted(properties.items())), nodes[target])
        for row in rows
        for kind, properties, target in row["links"]
    ]
    return sorted(nodes.values()), sorted(links)
