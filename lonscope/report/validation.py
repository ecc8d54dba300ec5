"""What ``validate`` found, for its own page and for the report."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from markupsafe import Markup

from lonscope.findings import VALIDATED, Findings, Results, metric_words
from lonscope.report.rendering import environment
from lonscope.runtime.plain import plain
from lonscope.settings import confidence
from lonscope.wording import validation


def render(results: Results) -> str:
    values = {"validations": validations(results), "level": confidence(results.config)}
    return environment(results=results, **values).get_template("report/validation.html").render()


def parts(findings: Findings) -> Iterator[Findings]:
    """The validation tables of each source and target, the latest first."""
    if (scores := findings.validation) is None:
        return
    keys = [name for name in ("digest", "target") if name in scores]
    for key in scores[keys].drop_duplicates().to_numpy():
        tables: dict[str, Any] = {}
        for name in VALIDATED:
            if (table := getattr(findings, name)) is not None:
                own = table[(table[keys] == key).all(axis=1)]
                tables[name] = own.reset_index(drop=True) if len(own) else None
        yield Findings(**tables)


def validations(results: Results) -> list[dict[str, Any]]:
    return [_shown(part, results) for part in parts(results.findings)]


def sentences(part: Findings, results: Results) -> list[str]:
    names = results.config.get("metrics", [results.config["metric"]])
    return list(validation.sentences(part, results.findings, all(map(metric_words, names))))


def _shown(part: Findings, results: Results) -> dict[str, Any]:
    scores = part.table("validation")
    return {
        "title": validation.title(scores),
        "sentences": sentences(part, results),
        "scores": validation.by_group(scores),
        "subsets": validation.subsets(part),
        "shifts": plain(part.shifts) or [],
        "plots": list(_plots(part.validated_calibration)),
    }


def _plots(table: pd.DataFrame | None) -> Iterator[Markup]:
    from lonscope.report.plots.calibration import agreement
    from lonscope.report.plots.canvas import styled

    if table is not None:
        with styled():
            yield Markup(agreement(table, table.measure[0] == "chance")._repr_svg_())
