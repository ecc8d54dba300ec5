"""The commands on stored studies."""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope import cypher
from lonscope import study as stored
from lonscope.cli import output
from lonscope.database import connect
from lonscope.errors import InputError
from lonscope.queries import library, pull
from lonscope.record import FINISHED, Record
from lonscope.runtime import progress


def list_studies(as_json: bool) -> None:
    studies = library.run(connect(), "studies", {})
    if len(studies) or as_json:
        output.print_rows(studies, "json" if as_json else "table")
    else:
        progress.say("There are no studies yet. 'lonscope select wdbc' makes one.")


def metrics(name: str, as_json: bool) -> None:
    record = _record(name)
    values = record.metric_values()
    heading = f"Study {name!r} ({record.properties['sampler']}, {record.status})"
    if as_json:
        progress.say(heading)
        output.print_json(values | ({} if record.status == FINISHED else {"status": record.status}))
    else:
        print(heading)
        output.print_pairs(values)


def save(file: str, name: str | None) -> None:
    metrics(lonscope.load(Path(file)).save(name).name, as_json=False)


def report(name: str, out: str | None) -> None:
    study = lonscope.load(name)
    print(study.report(out or output.default_folder(study.name)).resolve())


def formula(name: str, format: str, at: list[float], data: str | None) -> None:
    output.print_lines([lonscope.load(name).formula(format, at, data), "\n"])


def delete(name: str, yes: bool) -> None:
    _record(name)
    if not yes:
        if not sys.stdin.isatty():
            raise InputError(f"Pass --yes to delete the study {name!r}.")
        print(f"Delete the study {name!r}? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("Nothing was deleted.")
    stored.delete(name)
    progress.say(f"Deleted the study {name!r}.")


def reduce(name: str, data: str | None) -> None:
    first = lonscope.load(name)
    rounds = first.reduce(data)
    if not rounds:
        print(f"No feature varies within a global plateau of {name!r}, so none is removed.")
        return
    rows = []
    before: list[str] = []
    for study in (first, *rounds):
        summary = study.summary()
        features = summary["data"]["features"]
        shown = ("optima", "global_optima", "compressed_optima", "neutral_proportion")
        rows.append(
            {"study": study.name, "features": len(features), "best": summary["best"]["fitness"]}
            | {metric: summary["metrics"][metric] for metric in shown}
            | {"removed": [feature for feature in before if feature not in features]}
        )
        before = features
    output.print_table(pd.DataFrame(rows))


def baselines(name: str, runs: int, data: str | None) -> None:
    from lonscope.samplers.baselines import summarise

    results = lonscope.load(name).baselines(runs, data)
    output.print_table(summarise(results))
    print(
        "\nA climb from each result ends in these funnels ('-': an optimum that was not sampled)."
    )
    ends = results.groupby(["method", "funnel", "global_funnel"], sort=False, dropna=False)
    output.print_table(ends.size().reset_index(name="runs"))


def query(
    query: str | None,
    describe: bool,
    study: str | None,
    param: list[tuple[str, str]],
    format: str,
    write: bool,
) -> None:
    if describe:
        return _describe_library(format)
    if not query:
        raise InputError("Give a query's name or Cypher. 'lonscope query --list' shows the names.")
    parameters = {name: library.parse_parameter(name, value) for name, value in param}
    if study is not None:
        parameters["study"] = _record(study).name
    return output.print_rows(library.run(connect(), query, parameters, write), format)


def export(name: str, format: str, out: str) -> None:
    lonscope.load(name).export(out, format)
    print(out)


def import_lon(file: str, **keywords: Any) -> None:
    metrics(lonscope.import_lon(file, **keywords).name, as_json=False)


def _record(name: str) -> Record:
    """A stored study's record, for a command that needs nothing else of it."""
    if stored.is_file(name):
        lonscope.load(name).metrics()  # says that it is not stored
    record = pull.record(connect(), name)
    record.warn_unless_finished()
    return record


def _describe_library(format: str) -> None:
    queries = cypher.library().values()
    if format != "table":
        return output.print_rows(pd.DataFrame(queries), format)
    for each in queries:
        defaults = [f"{key}={value}" for key, value in each.parameters.items() if key != "study"]
        print(f"{each.name}  {' '.join(defaults)}".rstrip())
        output.print_paragraphs([f"    {each.description}"])
    return None
