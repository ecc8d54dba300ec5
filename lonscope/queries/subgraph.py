"""The optional adapter to py2neo."""

from typing import Any

from lonscope import cypher
from lonscope.database import Database
from lonscope.errors import LonscopeError


def to_py2neo(database: Database, study: str) -> Any:
    try:
        from py2neo import Graph
    except ImportError:
        raise LonscopeError(
            "This needs py2neo. Install lonscope with its py2neo extra: pip install '.[py2neo]'."
        ) from None
    address = database.address
    graph = Graph(address.uri, auth=(address.username, address.password), name=address.database)
    return graph.run(cypher.text("pull/subgraph"), study=study).to_subgraph()
