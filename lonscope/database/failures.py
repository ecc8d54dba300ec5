"""What to tell a user when Neo4j or its driver fails."""

from collections.abc import Callable

from neo4j import exceptions

from lonscope.database.address import Address


def explain(error: Exception, address: Address, since: float, works: Callable[[], bool]) -> str:
    """The command has used the server ``since`` then; ``works`` tries whether it takes work."""
    uri, server = address.uri, address.server
    code = getattr(error, "code", None) or ""
    # The driver's own errors all have one ``message``, which says nothing.
    message = (isinstance(error, exceptions.Neo4jError) and error.message) or str(error)
    if server and (command := server.stopped_by(since)):
        return (
            f"'lonscope db {command}' stopped Neo4j under this command. Nothing that was stored is "
            "lost.\nRun the command again: it restarts the server, and goes on."
        )
    if ".Security." in code and server:
        return (
            f"Neo4j refused the password in {server.home.password_file}. Delete that file and "
            "run 'lonscope db stop': the next start sets a new one and keeps your studies."
        )
    if ".Security." in code:
        return (
            f"Neo4j at {uri} refused the user {address.username!r}: {message}\n"
            "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    if code.endswith("DatabaseNotFound"):
        return f"Neo4j at {uri} has no database {address.database!r}. Check NEO4J_DATABASE."
    if "Memory" in code:
        return (
            f"Neo4j ran out of memory: {message}\nGive it a larger heap (for lonscope's own "
            "server: 'lonscope db stop', then 'lonscope db start --heap 8g'), and try again."
        )
    if isinstance(error, exceptions.ConfigurationError):
        # The driver raises it where the server lacks something that a connection asks for.
        return (
            f"Neo4j at {uri} is too old: {message}\n"
            "Upgrade it to 5.26 or later, or unset NEO4J_URI, and lonscope starts its own."
        )
    if isinstance(error, exceptions.DriverError):
        fix = (
            f"Run the command again: it restarts the server. Its log is {server.home.log}."
            if server
            else "Start it or correct NEO4J_URI, and run the command again."
        )
        return f"Neo4j at {uri} does not answer: {message}\nNothing that was stored is lost. {fix}"
    is_grave = code.startswith(("Neo.DatabaseError", "Neo.TransientError.General"))
    if server and is_grave and not works():
        # After a failed write, as on a full disk, Neo4j refuses all work until it restarts,
        # and cannot end cleanly. It recovers what was committed at the next start.
        server.kill()
        return (
            f"Neo4j failed and was stopped: {message}\nCheck the free space in "
            f"{server.home.root}, and run the command again. Nothing that was stored is lost."
        )
    return f"Neo4j at {uri} reported: {message}"
