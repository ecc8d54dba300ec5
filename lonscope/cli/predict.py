"""The command that applies a study's model to the rows of a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope.cli import output
from lonscope.cli.spooled import Spooled
from lonscope.errors import InputError
from lonscope.prediction.columns import Output, doubts_of, outputs_of, predictions, require_times
from lonscope.runtime import progress, threads, writing
from lonscope.runtime.counting import counted
from lonscope.runtime.parallel import Workers
from lonscope.stored import outputs
from lonscope.tables.new_rows import NewRows
from lonscope.workflow.reread import notation_for

#: So many rows are predicted and written at a time.
_BLOCK = 20_000


def predict(
    name: str,
    file: str,
    feature: list[str] | None,
    data: str | None,
    out: str | None,
    format: str | None,
    at: list[float],
    fallback: bool,
    **flags: Any,
) -> None:
    study = lonscope.load(name)
    record = study._analysed().record
    source = record.document("source")
    if out:
        format = format or ("json" if out.lower().endswith(".json") else "csv")
        if format == "table":
            raise InputError("--out writes csv or json. Pass one of these as --format.")
        # Whose file it is can wait, since one that holds the same predictions may stay.
        writing.check(out, lambda _: True, [file, data, source.get("data")])
    model = study.model(feature, data, fallback)
    targets, given = outputs_of(model, record.data), notation_for(record, file, data, flags)
    require_times(targets, at)
    with threads.using(Workers().cores()):
        table = targets[0].model.inputs.opened(file, **given)
        read = [each.model.read(table) for each in targets]
    blocks = _blocks(targets, read, at)
    if format == "table":
        output.print_table(pd.concat(blocks))
    else:
        with Spooled(blocks, format or "csv") as spooled:
            if out:
                outputs.write({Path(out).expanduser(): spooled.save})
            else:
                spooled.print()
    used = ", ".join(map(repr, model.feature_names_in_)) or "no feature"
    or_else = ", or from the subset that the column 'fallback' names" * fallback
    progress.say(f"Predicted {counted(len(read[0].written), 'row')} from {used}{or_else}.")


def _blocks(targets: list[Output], read: list[NewRows], at: list[float]) -> Iterator[pd.DataFrame]:
    def together() -> Iterator[tuple[NewRows, ...]]:
        return zip(*(rows.blocks(_BLOCK) for rows in read), strict=True)

    has_doubts = any(any(doubts_of(targets, block)) for block in together())
    has_gaps = len(read[0].written) < len(read[0].rows)
    with progress.passing("Predicting", len(read[0].rows), "row") as bar:
        for block in together():
            table = predictions(targets, block, at)
            if has_gaps:
                # As objects, since a gap would make the class 1 a 1.0.
                table = table.astype(object).reindex(block[0].rows)
            if has_doubts:
                table["doubt"] = doubts_of(targets, block)
            yield table
            bar.update(len(table))
