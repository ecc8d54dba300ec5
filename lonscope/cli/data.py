"""The commands that start from a user's table."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope import report, tables
from lonscope.cli import output
from lonscope.cli.answer import print_answer
from lonscope.findings import Findings, Results
from lonscope.runtime import progress
from lonscope.runtime.counting import counted
from lonscope.tables.messages import whole_lists


def select(data: str, name: str | None, out: str | None, **flags: Any) -> None:
    from lonscope.making import selected

    check = _check_folder(data, name, out, flags)
    shown: list[list[str]] = []

    def show(findings: Findings) -> None:
        if findings.answer not in shown:
            shown.append(findings.answer)
            print_answer(findings)

    _report(selected(data, None, name, _keywords(flags), show, check), out, flags, show)


def run(data: str, name: str | None, out: str | None, **flags: Any) -> None:
    from lonscope.making import mapped

    check = _check_folder(data, name, out, flags)
    _report(mapped(data, None, name, _keywords(flags), check), out, flags, print_answer)


def score(data: str, subsets: str, **flags: Any) -> None:
    from lonscope.workflow.problem import Problem
    from lonscope.workflow.score import scores

    problem = Problem.of_table(data, **_keywords(flags))
    listed = tables.read_subsets(subsets, problem.objective.features)
    for fitness in scores(problem.objective, listed, problem.settings.jobs):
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
    print(f"{described['rows']:,} rows. The task is {dataset.task} of {dataset.target!r}.")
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


def _check_folder(
    data: str, name: str | None, out: str | None, flags: dict[str, Any]
) -> Callable[[str], None]:
    """Check the report's folder now if it is known, and give the check for a study's name."""
    from lonscope.making import check_out

    def check(study: str) -> None:
        if folder := _folder(study, out, flags):
            check_out(folder, data, flags)

    if out or name:
        check(name or "")
    return check


def _folder(study: str, out: str | None, flags: dict[str, Any]) -> str | Path | None:
    """Without analyses there is no report, unless --out asks for one."""
    return out or (None if flags["analyses"] is False else output.default_folder(study))


def _report(
    study: "lonscope.Study",
    out: str | None,
    flags: dict[str, Any],
    show: Callable[[Findings], None],
) -> None:
    from lonscope.database.connection import given_address

    folder = _folder(study.name, out, flags)
    results = study._results(edges=folder is not None)
    show(results.findings)
    _print_network(results)
    if folder is None:
        print(f"\nMeasure: lonscope measures {shlex.quote(study.name)}")
    else:
        page = report.write(results, folder).resolve()
        print(f"\nReport:  {page}\nGraph:   {page.with_name('lon.html')}")
    print(f"Query:   lonscope query best --study {shlex.quote(study.name)}")
    if given_address() is None:
        print(f"Browser: lonscope db browser --study {shlex.quote(study.name)}")
        print("Neo4j stays up. To stop it: lonscope db stop")


def _print_network(results: Results) -> None:
    metrics: dict[str, Any] = dict(results.metrics or {})
    print(
        f"\nStudy {results.name!r} ({results.sampler}, {results.status}): "
        f"{counted(results.evaluations or 0, 'subset')} searched, "
        f"best optimum's {results.config['metric']} {results.lon.best_score():g}."
    )
    counts = ", ".join(f"{name} {metrics[name]:,}" for name in ("optima", "edges", "funnels"))
    print(f"{counts}.", flush=True)
