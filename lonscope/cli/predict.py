"""The command that applies a study's model to the rows of a file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope.cli import output
from lonscope.cli.spooled import Spooled
from lonscope.errors import InputError
from lonscope.prediction.predictor import Classifier, Predictor
from lonscope.prediction.several import MultiTarget
from lonscope.runtime import progress, threads, writing
from lonscope.runtime.counting import counted
from lonscope.runtime.parallel import Workers
from lonscope.stored import outputs
from lonscope.tables.logarithm import own_name
from lonscope.tables.new_rows import NewRows, doubts
from lonscope.workflow.reread import OF_FILES

#: So many rows are predicted and written at a time.
_BLOCK = 20_000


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
    with threads.using(Workers().cores()):
        read = [each.inputs.read(file, **given) for each in models]
    blocks = _blocks(models, read, about.get("targets", [about]))
    if format == "table":
        output.print_table(pd.concat(blocks))
    else:
        with Spooled(blocks, format or "csv") as spooled:
            if out:
                outputs.write({Path(out).expanduser(): spooled.save})
            else:
                spooled.print()
    used = ", ".join(map(repr, model.feature_names_in_)) or "no feature"
    progress.say(f"Predicted {counted(len(read[0].written), 'row')} from {used}.")


def _blocks(
    models: list[Predictor], read: list[NewRows], targets: list[dict[str, Any]]
) -> Iterator[pd.DataFrame]:
    """From each target's model, the rows as that reads them, and what the study says of it."""

    def together() -> Iterator[tuple[NewRows, ...]]:
        return zip(*(rows.blocks(_BLOCK) for rows in read), strict=True)

    has_doubts = any(any(_doubts(models, block)) for block in together())
    has_gaps = len(read[0].written) < len(read[0].rows)
    with progress.passing("Predicting", len(read[0].rows), "row") as bar:
        for block in together():
            table = _predictions(models, block, targets)
            if has_gaps:
                # As objects, since a gap would make the class 1 a 1.0.
                table = table.astype(object).reindex(block[0].rows)
            if has_doubts:
                table["doubt"] = _doubts(models, block)
            yield table
            bar.update(len(table))


def _doubts(models: list[Predictor], read: Sequence[NewRows]) -> list[str]:
    """Each target's rows may lack other labels, so its model may doubt other rows."""
    pairs = zip(models, read, strict=True)
    said = [doubts(rows, model.inputs.features).tolist() for model, rows in pairs]
    return [max(each, key=len) for each in zip(*said, strict=True)]


def _predictions(
    models: list[Predictor], read: Sequence[NewRows], targets: list[dict[str, Any]]
) -> pd.DataFrame:
    columns = {}
    for model, rows, about in zip(models, read, targets, strict=True):
        name = own_name(about)
        prefix = f"{name}_" if len(models) > 1 else ""
        what = f"{prefix}risk" if about["task"] == "survival" else name
        columns[f"predicted_{what}"] = model.predict(rows)
        if isinstance(model, Classifier) and hasattr(model, "predict_proba"):
            chances = zip(model.classes_, model.predict_proba(rows).T, strict=True)
            columns |= {f"probability_{prefix}{label}": column for label, column in chances}
    return pd.DataFrame(columns, rows.written.index)
