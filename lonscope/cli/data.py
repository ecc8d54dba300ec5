"""The commands that start from a user's table."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope import report, tables
from lonscope.cli import output
from lonscope.cli.answer import print_answer
from lonscope.findings import PRICED, Findings, Results
from lonscope.runtime import progress
from lonscope.runtime.counting import counted
from lonscope.settings import Output
from lonscope.tables.messages import whole_lists
from lonscope.wording.words import listed, own_words


def select(data: str, **flags: Any) -> None:
    from lonscope.making import selected, shown

    where, keywords, check = _prepared(data, flags)
    printed: list[list[str]] = []

    def show(findings: Findings) -> None:
        if findings.answer not in printed:
            printed.append(findings.answer)
            print_answer(findings)

    make = partial(selected, data, None, where, keywords, show, check)
    shown(make, lambda study: _report(study, where, keywords, show))


def run(data: str, **flags: Any) -> None:
    from lonscope.making import mapped, shown

    where, keywords, check = _prepared(data, flags)
    make = partial(mapped, data, None, where, keywords, check)
    shown(make, lambda study: _report(study, where, keywords, print_answer))


def score(data: str, subsets: str, **flags: Any) -> None:
    from lonscope.workflow.problem import Problem
    from lonscope.workflow.score import scores

    problem = Problem.of_table(data, **_keywords(flags))
    given = tables.read_subsets(subsets, problem.objective.features)
    for fitness in scores(problem.objective, given, problem.settings.jobs):
        print(repr(fitness))


def inspect(data: str, as_json: bool, **flags: Any) -> None:
    from lonscope.workflow.read import read_table

    with whole_lists():
        dataset, _ = read_table(data, **_keywords(flags))
    described = tables.describe(dataset)
    for warning in dataset.warnings:
        progress.say(f"Warning: {warning}")
    if as_json:
        output.print_json(described)
        return
    tasks = [f"{each.summary()['task']} of {each.target!r}" for each in dataset.targets]
    verb = "tasks are" if dataset.several else "task is"
    print(f"{described['rows']:,} rows. The {verb} {listed(tasks, most=len(tasks))}.")
    if "weight" in described:
        print(f"Rows are weighted by {described['weight']!r}.")
    if "event" in described:
        print(f"{described['events']:,} times end in the event {described['event']!r}.")
    if described["classes"]:
        output.print_pairs(described["classes"])
    columns = [{"feature": name} | facts for name, facts in described["columns"].items()]
    output.print_table(pd.DataFrame(columns))


def _keywords(flags: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if value is not None}
    if "model_params" in given:
        given["model_params"] = dict(given["model_params"])
    if len(given.get("target", ())) == 1:
        (given["target"],) = given["target"]
    return given


def _prepared(
    data: str, flags: dict[str, Any]
) -> tuple[Output, dict[str, Any], Callable[[str], None]]:
    """Check the report's folder now if it is known, and give the check for a study's name too."""
    from lonscope.making import check_out

    keywords = _keywords(flags)
    where = Output(**{name: keywords.pop(name) for name in vars(Output()).keys() & keywords.keys()})

    def check(study: str) -> None:
        check_out(_folder(study, where, keywords), data, keywords, where.store)

    if where.out or where.name:
        check(where.name or "")
    return where, keywords, check


def _folder(study: str, where: Output, keywords: dict[str, Any]) -> str | Path | None:
    """A stored study without analyses has no report, unless --out asks for one."""
    has_report = keywords.get("analyses", True) or not where.store
    return where.out or (output.default_folder(study) if has_report else None)


def _report(
    study: "lonscope.Study",
    where: Output,
    keywords: dict[str, Any],
    show: Callable[[Findings], None],
) -> None:
    from lonscope.database.address import given_address

    results, name = study._read().results(), shlex.quote(study.name)
    folder = _folder(study.name, replace(where, store=results.is_stored), keywords)
    show(results.findings)
    print()
    if results.landscape != PRICED:
        _print_network(results)
    if folder is None:
        print(f"Measure: lonscope measures {name}")
    else:
        page = study.report(folder).resolve()
        print(f"Report:  {page}\nGraph:   {page.with_name('lon.html')}")
    if not results.is_stored:
        print(f"Study:   {page.with_name(report.STUDY)}")
        print("It is not in Neo4j. Give that file to best, assess, predict or save, as its name.")
        return
    query = "verdicts" if results.landscape == PRICED else "best"
    print(f"Query:   lonscope query {query} --study {name}")
    if given_address() is None:
        print(f"Browser: lonscope db browser --study {name}")
        print("Neo4j stays up. To stop it: lonscope db stop")


def _print_network(results: Results) -> None:
    """Print the network's size. A study that is not stored has no count of funnels."""
    lon = results.lon
    known = dict[str, Any](results.metrics or {"optima": len(lon.optima), "edges": len(lon.edges)})
    counts = [counted(known["optima"], "optimum", "optima"), counted(known["edges"], "edge")]
    counts += [counted(known["funnels"], "funnel")] if "funnels" in known else []
    scored = counted(results.evaluations or 0, own_words("subset", lon))
    print(f"Network: {listed(counts)}, from {scored} ({results.sampler}).", flush=True)
