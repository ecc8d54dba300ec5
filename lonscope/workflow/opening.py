"""Taking hold of the study for a problem: a new one, one to go on with, or one that is done."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from lonscope import loader, samplers
from lonscope.database import Database
from lonscope.errors import InputError
from lonscope.findings import PRICED
from lonscope.loader import drafts
from lonscope.loader.writer import DRAFT, REPLACED
from lonscope.queries import pull
from lonscope.record import DELETING, FINISHED, Record
from lonscope.runtime import progress
from lonscope.spelling import command, option
from lonscope.workflow import describe, resume
from lonscope.workflow.problem import Problem

_AVERAGED = (
    "An earlier lonscope averaged this study's leave-one-out scores row by row, and they are now "
    "taken over all rows at once."
)


class Opened(NamedTuple):
    writer: loader.Writer
    #: What was stored before; None for a new study.
    before: Record | None
    #: Whether that is all that the problem asks for.
    is_done: bool = False
    #: Whether its network and structure are, so that only its findings are to be replaced.
    is_mapped: bool = False


@contextmanager
def opened(graph: Database, problem: Problem, name: str | None) -> Iterator[Opened]:
    properties = describe.of_problem(problem)
    # An unnamed study is compared when it is chosen, and again once it is claimed.
    score = cache(problem.objective.score)

    def differences(record: Record) -> list[str]:
        return resume.compare(record, properties) or _conflicts(graph, record, problem, score)

    with resume.open_study(graph, name, problem.title, differences) as (writer, record):
        problem.named(writer.name)
        if record is None:
            with _created(writer, problem, properties):
                yield Opened(writer, None)
            return
        writer.under(REPLACED).erase()  # what a kill may have left of the study before this one
        asked = Record(properties)
        has_network = record.status == FINISHED and record.has_same("config", asked)
        has_structure = record.version > 1 and record.document("analysis").get("analyses", True)
        is_analysed = not problem.settings.analyses or record.has_same("analysis", asked)
        if has_network and is_analysed:
            progress.say(f"The study {writer.name!r} is already finished.")
            if not record.is_current:
                progress.say(
                    f"Release {record.version} of lonscope answered it, and it keeps that answer. "
                    f"To ask anew, pass another {option('name')}, or first run: "
                    f"{command('delete', writer.name)}"
                )
            if _has_averaged_scores(record, properties):
                progress.say(
                    f"Warning: {_AVERAGED} Another {option('name')} gives the corrected scores."
                )
            writer.update(source=properties["source"])
            yield Opened(writer, record, is_done=True)
        elif (
            has_network
            and has_structure
            and record.landscape != PRICED
            and not record.has_former_model
        ):
            yield Opened(writer, record, is_mapped=True)
        elif record.is_analysed:
            draft = writer.under(DRAFT)
            begun = next(iter(pull.records(graph, draft.study)), None)
            if begun is None or begun.status == DELETING or differences(begun):
                drafts.begin(writer)
                begun = record
            _reopen(draft, begun, properties)
            yield Opened(draft, begun)
            drafts.publish(writer)
        else:
            _reopen(writer, record, properties)
            yield Opened(writer, record)


def _reopen(writer: loader.Writer, record: Record, properties: dict[str, Any]) -> None:
    is_averaged = _has_averaged_scores(record, properties)
    if is_averaged or record.has_former_fitness:
        former = f"Release {record.version} of lonscope began this study, by another method."
        why = _AVERAGED if is_averaged else former
        progress.say(f"{why} So {writer.name!r} is searched again from the start.")
        # The old settings stay until the old scores are gone, in case of a kill between the two.
        writer.reopen(schema_version=record.version)
        writer.forget_scores()
        writer.clear_network()
    writer.reopen(**properties)


def _has_averaged_scores(record: Record, properties: dict[str, Any]) -> bool:
    was, now = (each.document("config").get("pooled") for each in (record, Record(properties)))
    return bool(now and not was)


@contextmanager
def _created(writer: loader.Writer, problem: Problem, properties: dict[str, Any]) -> Iterator[None]:
    graph = writer.database
    writer.create(properties | describe.provenance() | describe.versions(graph), problem.folds())
    try:
        yield
    except InputError:
        # A search that was refused must not hold the name against the corrected command.
        if not pull.progress(graph, writer.study):
            writer.delete(pull.record(graph, writer.study))
        raise


def _conflicts(
    graph: Database, record: Record, problem: Problem, score: Callable[[int], float]
) -> list[str]:
    """What stands against resuming a study whose data and settings look the same."""
    objective, settings, is_priced = problem.objective, problem.settings, record.landscape == PRICED
    if samplers.named(settings.sampler).has_runs:
        runs = max(pull.progress(graph, record.name), default=-1) + 1
        runs = record.document("config")["runs"] if is_priced else runs
        if runs > settings.runs:
            return [f"it has {runs} runs, and {option('runs', settings.runs)} would lose some"]
    if objective.is_deterministic or is_priced or record.has_former_model:
        return []
    # A user's code can change, or read other values, under one description.
    for row in graph.read("pull/sample", study=record.name):
        if objective.level(score(objective.key_of(row["bits"]))) != row["level"]:
            return [f"its objective gave another score for {row['bits']}"]
    return []
