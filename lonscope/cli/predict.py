"""The command that applies a study's model to the rows of a file."""

import csv
import io
import json
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope.cli import output
from lonscope.errors import InputError
from lonscope.predictor import Classifier, Predictor
from lonscope.report.sheets import write_csv
from lonscope.runtime import progress
from lonscope.tables.logarithm import own_name
from lonscope.tables.messages import counted
from lonscope.tables.new_rows import NewRows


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
    record = study._analysed()
    source, about = record.document("source"), record.document("data")
    own_file = data or source.get("data")
    if out:
        format = format or ("json" if out.lower().endswith(".json") else "csv")
        _check_out(Path(out), format, [file, own_file])
    model = study.model(feature, data)
    given = {flag: value for flag, value in flags.items() if value is not None}
    if source and _is_same(file, own_file):
        # Another file has other rows and sheets, so these two hold for the study's own alone.
        given = {flag: source["keywords"].get(flag) for flag in ("sheet", "skip_rows")} | given
    table = _predictions(model, model.inputs.read(file, **given), about)
    if out:
        _write(table, Path(out), format)
    else:
        output.print_rows(table, format or "csv")
    used = ", ".join(map(repr, model.feature_names_in_)) or "no feature"
    progress.say(f"Predicted {counted(len(table), 'row')} from {used}.")


def _predictions(model: Predictor, rows: NewRows, about: dict[str, Any]) -> pd.DataFrame:
    what = "risk" if about["task"] == "survival" else own_name(about)
    columns = {f"predicted_{what}": model.predict(rows)}
    if isinstance(model, Classifier) and hasattr(model, "predict_proba"):
        chances = zip(model.classes_, model.predict_proba(rows).T, strict=True)
        columns |= {f"probability_{label}": column for label, column in chances}
    return pd.DataFrame(columns)


def _is_same(file: str | Path, other: str | None) -> bool:
    paths = [Path(path).expanduser() for path in (file, other) if path]
    return len(paths) == 2 and all(map(Path.exists, paths)) and paths[0].samefile(paths[1])


def _check_out(out: Path, format: str, inputs: list[str | None]) -> None:
    if format == "table":
        raise InputError("--out writes csv or json. Pass one of these as --format.")
    if any(_is_same(out, each) for each in inputs):
        raise InputError(f"--out {out} is a table that this command reads. Choose another file.")
    if out.is_dir():
        raise InputError(f"--out must be a file, and {out} is a folder. Name a file in it.")


def _write(table: pd.DataFrame, out: Path, format: str | None) -> None:
    if out.is_file() and out.stat().st_size and _columns_of(out) != list(table.columns):
        raise InputError(
            f"{out} exists, and does not hold earlier predictions of this target. "
            "Choose another --out, or remove the file."
        )
    out.parent.mkdir(parents=True, exist_ok=True)
    if format == "csv":
        write_csv(table, out)
    else:
        with out.open("w", encoding="utf-8") as stream, redirect_stdout(stream):
            output.print_rows(table, "json")


def _columns_of(file: Path) -> list[str]:
    """Those of a file that ``predict`` may have written."""
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        start = stream.read(2**16)
    with suppress(ValueError, csv.Error):
        if start.startswith("[\n  {"):
            return list(json.JSONDecoder().raw_decode(start, len("[\n  "))[0])
        return next(csv.reader(io.StringIO(start)), [])
    return []
