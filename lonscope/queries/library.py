"""Running a library query, or Cypher that a user typed."""

import json
import re
from typing import Any

import pandas as pd
from neo4j import exceptions, graph

from lonscope import cypher
from lonscope.database import Database
from lonscope.errors import InputError, suggest
from lonscope.queries import pull, side_effects
from lonscope.runtime import progress
from lonscope.spelling import option

#: Parameters that hold feature names, and those that hold text however it looks.
_FEATURE_LISTS = ("include", "exclude")
_TEXT = ("study", "other", "bits")


def run(
    database: Database, query: str, parameters: dict[str, Any], write: bool = False
) -> pd.DataFrame:
    """The rows of a query, which may be a library query's name."""
    if not re.fullmatch(r"[\w-]+", query):
        if not write and (action := side_effects.first(query)):
            raise _read_only(f"{action} may change something on the server")
        return _rows(database, query, parameters, write)
    rows = _rows(database, *_from_library(database, query, parameters), write)
    if rows.empty and (reason := cypher.library()[query].if_empty):
        progress.say(reason)
    if "note" not in rows:
        return rows
    # In Browser only a row can say why there are none.
    for note in rows.note.dropna():
        progress.say(note)
    return rows[rows.note.isna()].drop(columns="note")


def _read_only(cause: str) -> InputError:
    fix = f"Pass {option('write', True)} if you mean it."
    return InputError(f"{cause}, and queries are read-only. {fix}")


def _rows(database: Database, query: str, parameters: dict[str, Any], write: bool) -> pd.DataFrame:
    with database.explained(), database.session(write) as session:
        try:
            result = session.run(query, parameters)
            rows = [[_properties(value) for value in record] for record in result]
            return pd.DataFrame(rows, columns=result.keys(), dtype=object)
        except exceptions.ClientError as error:
            code, message = error.code or "", error.message or ""
            if code.endswith("AccessMode") or (not write and code.endswith("Forbidden")):
                raise _read_only("This query changes the database") from None
            if code.endswith("ParameterMissing"):
                raise InputError(f"{message}. Pass {option('parameters')}.") from None
            if ".Security." in code or ".Database." in code:
                raise
            raise InputError(f"Neo4j refused the query: {message}") from None


def parse_parameter(name: str, text: str) -> Any:
    """A value from the command line: JSON where it is that, and else text."""
    if name in _TEXT or (name in _FEATURE_LISTS and not text.startswith("[")):
        return text
    try:
        return json.loads(text)
    except ValueError:
        return text


def _from_library(
    database: Database, name: str, given: dict[str, Any]
) -> tuple[str, dict[str, Any]]:
    library = cypher.library()
    if name not in library:
        raise InputError(f"There is no library query {name!r}. {suggest(name, library)}")
    defaults = {
        key: json.loads(default.replace("'", '"'))
        for key, default in library[name].parameters.items()
    }
    for key, value in given.items():
        if key not in defaults and key != "study":
            raise InputError(f"{name!r} takes no parameter {key!r}. {suggest(key, defaults)}")
        if key not in _TEXT + _FEATURE_LISTS and isinstance(value, str | list):
            raise InputError(f"The parameter {key!r} must be a number, not {value!r}.")
    parameters = defaults | given
    if "study" in defaults:
        parameters["study"] = given.get("study") or _only_study(database)
        _check_names(database, parameters)
    return cypher.text(f"explore/{name}"), parameters


def _only_study(database: Database) -> str:
    records = pull.records(database)
    if len(records) != 1:
        names = [record.name for record in records]
        raise InputError(f"Say which study with {option('study', 'NAME')}. {suggest('', names)}")
    records[0].require_readable()
    records[0].warn_unless_finished()
    return records[0].name


def _check_names(database: Database, parameters: dict[str, Any]) -> None:
    """Refuse a misspelt name, which would else give no rows or too many."""
    study = pull.record(database, parameters["study"])
    if parameters.get("other"):
        pull.record(database, parameters["other"])
    bits = parameters.get("bits")
    if bits and not database.read("pull/is_optimum", study=study.name, bits=bits)[0]["is_optimum"]:
        raise InputError(
            f"{bits!r} is not an optimum of {study.name!r}. The query 'best' lists some that are."
        )
    for key in parameters.keys() & _FEATURE_LISTS:
        names = parameters[key]
        if isinstance(names, str):
            names = [names] if names in study.features else [n.strip() for n in names.split(",")]
        for name in names:
            if name not in study.features:
                raise InputError(
                    f"{study.name!r} has no feature {name!r}. {suggest(str(name), study.features)}"
                )
        parameters[key] = list(names)


def _properties(value: Any) -> Any:
    """Nodes and relationships as their properties, and a path as the list of its nodes."""
    if isinstance(value, graph.Path):
        return [_properties(node) for node in value.nodes]
    if isinstance(value, graph.Entity | dict):
        return {key: _properties(each) for key, each in value.items()}
    return [_properties(each) for each in value] if isinstance(value, list) else value
