"""Where a Neo4j server is, and how to log in to it."""

import os
from dataclasses import dataclass, field

from lonscope.database.server import Server


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = "neo4j"
    #: The server, if it is ours.
    server: Server | None = field(default=None, compare=False)


def given_address() -> Address | None:
    """The server that the environment names, if it names one."""
    uri = os.environ.get("NEO4J_URI")
    if not uri:
        return None
    return Address(
        uri,
        os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", ""),
        os.environ.get("NEO4J_DATABASE") or None,
    )
