"""A stored study's table and model, read again."""

import os
from pathlib import Path

from lonscope.database.record import Record
from lonscope.errors import InputError
from lonscope.workflow.problem import Problem


def restored(record: Record, data: str | os.PathLike[str] | None = None) -> Problem:
    """A stored study's problem, from its file or from a copy of it at ``data``."""
    source = record.document("source")
    if not source:
        raise InputError(
            f"This needs the model and data of {record.name!r}, which did not come from a "
            "file and flags. In Python, call lonscope.run as before (it does not search "
            "again), and use the study that it returns."
        )
    file = data or source["data"]
    if file != "wdbc" and not Path(file).is_file():
        raise InputError(f"{file} is gone. Pass --data with the file of {record.name!r}.")
    problem = Problem.of_table(file, None, record.landscape, **source["keywords"])
    if removed := set(source.get("removed", ())) & set(problem.objective.features):
        problem = problem.without(removed)
    if problem.fingerprint != record.properties["fingerprint"]:
        raise InputError(
            f"{file} is not the table that {record.name!r} was made from. "
            "Pass --data with the original file."
        )
    return problem
