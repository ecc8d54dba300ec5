"""The errors that users see. Each message says what is wrong, where, and what to do."""

import difflib
from collections.abc import Iterable
from typing import Any


class LonscopeError(Exception):
    """Something that the user can put right. The command line prints it and exits with 2.

    Examples
    --------
    >>> import lonscope
    >>> try:
    ...     lonscope.load("never made")
    ... except lonscope.LonscopeError as error:
    ...     print(error)
    There is no study 'never made'...
    """


class InputError(LonscopeError, ValueError):
    """A file, table, name or setting cannot be used as given.

    Examples
    --------
    >>> import lonscope
    >>> lonscope.select("wdbc", target="diagnosys")
    Traceback (most recent call last):
    lonscope.errors.InputError: ... Did you mean 'diagnosis'?
    """


class DatabaseError(LonscopeError):
    """Neo4j cannot be fetched, started, reached or written to.

    If ``select`` or ``run`` made its study all the same, that is ``study``, and can be saved later.

    Examples
    --------
    >>> import os, unittest.mock, lonscope
    >>> with unittest.mock.patch.dict(os.environ, NEO4J_URI="localhost", NEO4J_PASSWORD="secret"):
    ...     lonscope.studies()
    Traceback (most recent call last):
    lonscope.errors.DatabaseError: NEO4J_URI must be an address such as bolt://localhost:7687...
    """

    study: Any = None


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to ``name``, or else the first few."""
    names = {str(candidate).casefold(): str(candidate) for candidate in known}
    near = difflib.get_close_matches(name.casefold(), names, n=3)
    if near:
        return "Did you mean " + " or ".join(repr(names[match]) for match in near) + "?"
    if not names:
        return "There are none yet."
    shown = ", ".join(map(repr, list(names.values())[:12]))
    return f"Choose from {shown}{', …' if len(names) > 12 else '.'}"
