"""The command that applies a study's model to the rows of a file."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope.cli import output
from lonscope.errors import InputError
from lonscope.prediction.predictor import Classifier, Predictor
from lonscope.prediction.several import MultiTarget
from lonscope.report.sheets import write_csv
from lonscope.runtime import progress, writing
from lonscope.runtime.counting import counted
from lonscope.stored import outputs
from lonscope.tables.logarithm import own_name
from lonscope.tables.new_rows import NewRows, doubts
from lonscope.workflow.reread import OF_FILES


def predict(
    name: str,
    file: str,
    feature: list[str] | None,
    data: str | None,
    out: str | None,
    format: str | None,
    **flags: Any,
) -> None:
    study = lonscope.load(name)
    record = study._analysed().record
    source, about = record.document("source"), record.document("data")
    own_file = data or source.get("data")
    if out:
        format = format or ("json" if out.lower().endswith(".json") else "csv")
        if format == "table":
            raise InputError("--out writes csv or json. Pass one of these as --format.")
        # Whose file it is can wait, since one that holds the same predictions may stay.
        writing.check(out, lambda _: True, [file, data, source.get("data")])
    model = study.model(feature, data)
    given = {flag: value for flag, value in flags.items() if value is not None}
    is_own_file = bool(source) and writing.is_same(file, own_file)
    if is_own_file:
        given = {flag: source["keywords"].get(flag) for flag in (*OF_FILES, "decimal")} | given
    models = list(model.models.values()) if isinstance(model, MultiTarget) else [model]
    read = [each.inputs.read(file, **given) for each in models]
    table, rows = _predictions(models, read, about.get("targets", [about])), read[0]
    if out:
        _write(table, Path(out).expanduser(), format)
    else:
        output.print_rows(table, format or "csv")
    used = ", ".join(map(repr, model.feature_names_in_)) or "no feature"
    progress.say(f"Predicted {counted(len(rows.written), 'row')} from {used}.")


def _predictions(
    models: list[Predictor], read: list[NewRows], targets: list[dict[str, Any]]
) -> pd.DataFrame:
    """From each target's model, the rows as that reads them, and what the study says of it."""
    columns, said = {}, []
    for model, rows, about in zip(models, read, targets, strict=True):
        name = own_name(about)
        prefix = f"{name}_" if len(models) > 1 else ""
        what = f"{prefix}risk" if about["task"] == "survival" else name
        columns[f"predicted_{what}"] = model.predict(rows)
        if isinstance(model, Classifier) and hasattr(model, "predict_proba"):
            chances = zip(model.classes_, model.predict_proba(rows).T, strict=True)
            columns |= {f"probability_{prefix}{label}": column for label, column in chances}
        said.append(doubts(rows, model.inputs.features))
    table = pd.DataFrame(columns, rows.written.index)
    if len(table) < len(rows.rows):
        # As objects, since a gap would make the class 1 a 1.0.
        table = table.astype(object).reindex(rows.rows)
    # Each target's rows may lack other labels, so its model may doubt other rows.
    if any(fullest := [max(each, key=len) for each in zip(*said, strict=True)]):
        table["doubt"] = fullest
    return table


def _write(table: pd.DataFrame, out: Path, format: str | None) -> None:
    content: writing.Content = partial(write_csv, table)
    if format == "json":
        content = f"{output.as_json(table.to_dict('records'))}\n".encode()
    outputs.write({out: content})
