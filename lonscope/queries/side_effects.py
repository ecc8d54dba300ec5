"""What a typed query would change although Neo4j runs it in a read transaction.

Neo4j's read mode guards the stored graph alone. GDS declares its exports and all its changes to
in-memory graphs as reads, and so does Neo4j the ending of transactions and connections. This
guards against mistakes; it is no access control.
"""

import re

_TOKENS = re.compile(
    r"""'(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | //[^\n]* | /\*.*?\*/ | `(?P<name>[^`]*)`""",
    re.VERBOSE | re.DOTALL,
)
_ACTIONS = re.compile(
    r"""(?<![\w.$]) (?:
        CALL \s+ (?P<procedure>\w+(?:\.\w+)+)
        | TERMINATE \s+ TRANSACTIONS? \b
        | gds\.(?:alpha\.)?graph\.project (?=\s*\()
    )""",
    re.VERBOSE | re.IGNORECASE,
)
#: A procedure that is not named here, such as another plugin's, may do anything.
_ONLY_READS = re.compile(
    r"""gds\.(?:.+\.)? (?:stream | stats | estimate | list | exists)
    | gds\.(?:version | listProgress | userLog | triangles)
    | gds\.(?:debug\.sysInfo | license\.state | memory\.summary)
    | db\.(?:info | ping | labels | propertyKeys | relationshipTypes | awaitIndex(?:es)?)
    | db\.(?:schema\.\w+ | stats\.(?:retrieve\w* | status) | index\.\w+\.(?:query|list|await)\w+)
    | dbms\.(?:components | info | list\w+ | showCurrentUser | queryJmx | .+\.getRoutingTable)
    | tx\.[gs]etMetaData""",
    re.VERBOSE | re.IGNORECASE,
)


def first(query: str) -> str | None:
    """The first command or procedure in the query that is not known only to read."""
    for action in _ACTIONS.finditer(_bare(query)):
        if not _ONLY_READS.fullmatch(action["procedure"] or ""):
            return action["procedure"] or " ".join(action[0].split())
    return None


def _bare(query: str) -> str:
    """The query without strings, comments, quotes around names and spaces around dots."""
    query = re.sub(r"(?<!\\)\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), query)
    query = _TOKENS.sub(
        lambda token: " " + re.sub(r"[^\w.]", "_", token["name"] or "") + " ", query
    )
    return re.sub(r"\s*\.\s*", ".", query)
