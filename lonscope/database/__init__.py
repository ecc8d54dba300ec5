"""The managed Neo4j server, and the connection to it or to the server in ``NEO4J_URI``."""

from lonscope.database.connection import Database, connect, is_ready, prepare

__all__ = ["Database", "connect", "is_ready", "prepare"]
