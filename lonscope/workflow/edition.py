"""A command that is repeated reads its table by the rules that its study was made with."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lonscope import samplers
from lonscope.analysis.answer import conclusion
from lonscope.database import connect
from lonscope.database.connection import given_address
from lonscope.database.home import Home
from lonscope.database.record import DELETING, Record
from lonscope.errors import InputError
from lonscope.findings import PRICED
from lonscope.fitness.objective import TableObjective
from lonscope.queries import pull
from lonscope.runtime import progress
from lonscope.tables import editions
from lonscope.workflow import describe, resume
from lonscope.workflow.problem import Problem, title_of


def problem_of(
    data: Any, y: Any, landscape: str, name: str | None, keywords: dict[str, Any]
) -> Problem:
    """As ``Problem.of_table``. The database is asked only about a table that editions differ on."""
    if isinstance(keywords.get("cv"), Iterator):
        keywords = keywords | {"cv": list(keywords["cv"])}  # The table may be read twice.
    edition, waited = None, 0.0

    def choose() -> int:
        nonlocal edition, waited
        if edition is None:
            began = time.time()
            is_earlier = _has_earlier_study(data, y, landscape, name, keywords)
            edition = editions.FIRST if is_earlier else editions.CURRENT
            waited = time.time() - began
        return edition

    with editions.chosen_by(choose):
        problem = Problem.of_table(data, y, landscape, **keywords)
    return replace(problem, edition=edition or editions.CURRENT, started=problem.started + waited)


def _has_earlier_study(
    data: Any, y: Any, landscape: str, name: str | None, keywords: dict[str, Any]
) -> bool:
    if not (records := _earlier_studies(name, title_of(data, landscape))):
        return False
    try:
        with progress.silenced(), editions.chosen_by(lambda: editions.FIRST):
            asked = _described(Problem.of_table(data, y, landscape, **keywords))
    except InputError:
        return False
    for record in records:
        # A name means its study whatever the settings, and the error should be about those.
        is_same = record.properties["fingerprint"] == asked["fingerprint"]
        if is_same and (name or not resume.compare(record, asked)):
            progress.say(
                f"The study {record.name!r} was made by an earlier lonscope, and reads its table "
                "as it did then. A new study would read it differently: 'lonscope inspect' shows "
                "how, and another --name makes one."
            )
            return True
    return False


def _earlier_studies(name: str | None, title: str) -> list[Record]:
    if given_address() is None and not Home.current().neo4j.exists():
        return []
    return [
        record
        for record in pull.records(connect(), name)
        if record.edition == editions.FIRST
        and record.status != DELETING
        and (name or resume.is_titled(record.name, title))
    ]


def _described(problem: Problem) -> dict[str, Any]:
    assert isinstance(problem.objective, TableObjective)
    plan = conclusion.plan if problem.landscape == PRICED else samplers.plan
    return describe.of_problem(replace(problem, settings=plan(problem.objective, problem.settings)))
