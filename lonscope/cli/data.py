"""The commands that start from a user's table."""

import shlex
from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope import report, tables
from lonscope.cli import output
from lonscope.errors import InputError
from lonscope.findings import Results
from lonscope.runtime import progress

_VERDICTS_SHOWN = 25


def run(data: str, name: str | None, out: str | None, **flags: Any) -> None:
    from lonscope.database.connection import given_address

    if out and Path(out).exists() and not Path(out).is_dir():
        raise InputError(f"--out must be a folder, and {out} is a file. Choose another.")
    study = lonscope.run(data, name=name, **_keywords(flags))
    results = study._results()
    page = report.write(results, out or output.default_folder(study.name))
    _print_results(results)
    print(f"\nReport:  {page.resolve()}")
    print(f"Graph:   {page.resolve().with_name('lon.html')}")
    print(f"Query:   lonscope query best --study {shlex.quote(study.name)}")
    if given_address() is None:
        print("Browser: lonscope db browser   (opens Neo4j Browser, and shows the password)")
        print("Neo4j stays up. To stop it: lonscope db stop")


def score(data: str, subsets: str, **flags: Any) -> None:
    from lonscope.workflow.problem import Problem

    objective = Problem.of_table(data, **_keywords(flags)).objective
    for subset in tables.read_subsets(subsets, len(objective.features)):
        print(repr(float(objective.score(subset))))


def inspect(data: str, as_json: bool, **flags: Any) -> None:
    from lonscope.workflow.read import read_table

    dataset, _ = read_table(data, **_keywords(flags))
    described = tables.describe(dataset)
    for warning in dataset.warnings:
        progress.say(f"Warning: {warning}")
    if as_json:
        output.print_json(described)
        return
    print(f"{described['rows']:,} rows. The task is {dataset.task} of {dataset.target!r}.")
    if described["classes"]:
        output.print_pairs(described["classes"])
    columns = [{"feature": name} | facts for name, facts in described["columns"].items()]
    output.print_table(pd.DataFrame(columns))


def _keywords(flags: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if value is not None}
    return given | (
        {"model_params": dict(given["model_params"])} if "model_params" in given else {}
    )


def _print_results(results: Results) -> None:
    output.print_paragraphs(results.findings.answer)
    verdicts = results.findings.verdicts
    if verdicts is not None and len(needed := verdicts[verdicts.verdict != "unneeded"]):
        needed = needed.sort_values(["verdict", "group"], kind="stable")
        print()
        output.print_table(pd.DataFrame(map(_verdict_row, needed[:_VERDICTS_SHOWN].itertuples())))
        if len(needed) > _VERDICTS_SHOWN:
            print(f"… and {len(needed) - _VERDICTS_SHOWN} more, in the report.")
    metrics: dict[str, Any] = dict(results.metrics or {})
    print(
        f"\nStudy {results.name!r} ({results.sampler}, {results.status}): "
        f"{results.evaluations:,} subsets scored, best {results.config['metric']} "
        f"{results.lon.optima.fitness.max():g}."
    )
    print(", ".join(f"{name} {metrics[name]:,}" for name in ("optima", "edges", "funnels")) + ".")


def _verdict_row(row: Any) -> dict[str, str]:
    loss = f"{row.loss:.3g}"
    if pd.notna(row.loss_low):
        loss += f" ({row.loss_low:.2g} to {row.loss_high:.2g})"
    return {
        "feature": row.feature,
        "verdict": row.verdict + (" (weak)" if row.weak else ""),
        "lost without it": "-" if pd.isna(row.loss) else loss,
        "holds": f"{row.stability:.0%}",
    }
