"""The commands that put a question to a stored study."""

import math

import pandas as pd

import lonscope
from lonscope.cli import output
from lonscope.findings import FIGURES, metric_words
from lonscope.settings import confidence
from lonscope.wording.words import listed, number


def best(
    name: str,
    include: list[str],
    exclude: list[str],
    size: int | None,
    max_features: int | None,
    max_cost: float | None,
    data: str | None,
    format: str,
) -> None:
    study = lonscope.load(name)
    _show(study, study.best(include, exclude, size, data, max_features, max_cost), format)


def assess(name: str, features: list[str], data: str | None, format: str) -> None:
    study = lonscope.load(name)
    _show(study, pd.DataFrame([study.assess(features, data)]), format)


def _show(study: lonscope.Study, rows: pd.DataFrame, format: str) -> None:
    if format != "table":
        return output.print_rows(rows, format)
    chosen = study.table("subsets").query("recommended").iloc[0]
    figures = [name for name in rows if name in FIGURES or name.startswith("difference_")]
    cells = rows[figures].map(lambda x: "-" if math.isnan(x) else number(x, chosen.score))
    shown = rows.assign(
        **{key: cell.str.rjust(max(map(len, [key, *cell]))) for key, cell in cells.items()},
        features=[names or "(none)" for names in rows.features],
    )
    output.print_table(shown[[*shown.columns.drop("features"), "features"]])
    record = study._contents.record
    metric = metric_words(record.document("config")["metric"]) or "score"
    print()
    return output.print_paragraphs(
        [
            f"The difference is from the recommended subset ({listed(chosen.features)}), whose "
            f"cross-validated {metric} is {number(chosen.score)}. Low and high bound it with "
            f"{confidence(record.document('analysis'))} confidence."
        ]
    )
