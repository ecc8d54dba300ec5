"""The optional adapter to py2neo."""

from typing import Any

from lonscope.database import Database
from lonscope.errors import LonscopeError


def to_py2neo(database: Database, study: str) -> Any:
    try:
        from py2neo import Node, Relationship, Subgraph
    except ImportError:
        raise LonscopeError(
            "This needs py2neo. Install lonscope with its py2neo extra: pip install '.[py2neo]'."
        ) from None
    # Our driver fetches the data, as py2neo cannot connect to a neo4j:// address.
    rows = database.read("pull/subgraph", study=study)
    nodes = {row["o"]["bits"]: Node(*row["o"].labels, **row["o"]) for row in rows}
    relationships = [
        Relationship(nodes[row["o"]["bits"]], "ESCAPES_TO", nodes[target], **properties)
        for row in rows
        for target, properties in row["escapes"]
    ]
    return Subgraph(nodes.values(), relationships)
