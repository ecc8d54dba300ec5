"""The command that scores a study's model on new rows."""

from pathlib import Path
from typing import Any

import pandas as pd

import lonscope
from lonscope import report
from lonscope import study as stored
from lonscope.cli import output
from lonscope.report import validation as page
from lonscope.runtime import progress
from lonscope.settings import confidence
from lonscope.stored import outputs, studies
from lonscope.wording import validation

#: Of the listed subsets, and of the groups, so many are printed.
_SUBSETS, _GROUPS = 10, 3


def validate(
    name: str, file: str, by: str | None, out: str | None, format: str, **options: Any
) -> None:
    study, is_file = lonscope.load(name), stored.is_file(name)
    folder = Path(out or (Path(name).parent if is_file else output.default_folder(study.name)))
    scores = study.validate(file, by=by, out=folder, **options)
    if format == "table":
        _print(study)
    else:
        output.print_rows(scores, format)
    if is_file and outputs.is_own(Path(name)):
        outputs.write({Path(name): studies.to_json(study._contents)})
    elif is_file:
        progress.say(f"{name} was moved or changed, so the result is not added to it.")
    progress.say(f"Page: {(folder.expanduser() / report.VALIDATION).resolve()}")


def _print(study: lonscope.Study) -> None:
    results = study._contents.results()
    latest = results.findings.table("validation").digest[0]
    for part in page.parts(results.findings):
        if (scores := part.table("validation")).digest[0] != latest:
            break
        output.print_paragraphs([f"{validation.title(scores)}:", *page.sentences(part, results)])
        cells = validation.by_group(scores)
        if len(cells.columns) > 1 + _GROUPS:
            _print_table(cells.iloc[:, :1], "metric")
            _print_table(
                cells.T[[*cells.index[:2], *cells.filter(like="calibration", axis=0).index[:2]]],
                "group",
            )
        else:
            _print_table(cells, "metric")
        if subsets := validation.subsets(part):
            print()
            output.print_table(pd.DataFrame(subsets[:_SUBSETS]))
        print()
    print(f"In brackets are {confidence(results.config)} intervals.")


def _print_table(cells: pd.DataFrame, corner: str) -> None:
    print()
    output.print_table(cells.reset_index(names=corner, allow_duplicates=True))
