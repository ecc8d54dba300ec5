"""The grid of features by targets: which target needs which feature."""

from typing import Any, NamedTuple

from lonscope.findings import Findings, metric_words
from lonscope.report.exports import ranked_verdicts
from lonscope.runtime.plain import plain


class ByTarget(NamedTuple):
    #: The rows of ``Findings.targets``, each with its metric in ``words``.
    targets: list[dict[str, Any]]
    #: ``feature, verdict, is_recommended``, and as ``cells`` its rows of ``Findings.by_target``.
    #: A cell's ``share`` is its part of the target's gain, or 0 if it is within the tolerance.
    rows: list[dict[str, Any]]


def by_target(findings: Findings) -> ByTarget | None:
    """The grid without the unneeded features, the recommended ones first; None for one target."""
    if findings.targets is None:
        return None
    targets = [
        each | {"words": metric_words(each["metric"]) or "score"}
        for each in plain(findings.targets)
    ]
    losses = {(row["feature"], row["target"]): row for row in plain(findings.by_target)}
    chosen = set(findings.recommended_names())
    rows = [
        {
            "feature": feature,
            "verdict": verdict,
            "is_recommended": feature in chosen,
            "cells": [_cell(losses[feature, each["target"]], each) for each in targets],
        }
        for feature, verdict in ranked_verdicts(findings)[["feature", "verdict"]].to_numpy()
        if verdict != "unneeded" and (feature, targets[0]["target"]) in losses
    ]
    return ByTarget(targets, sorted(rows, key=lambda row: not row["is_recommended"]))


def _cell(row: dict[str, Any], target: dict[str, Any]) -> dict[str, Any]:
    loss, tolerance = row["loss"], target["tolerance"]
    counts = None not in (loss, tolerance) and loss > tolerance and (row["loss_low"] or 0) > 0
    return row | {"share": loss / max(target["gain"], loss) if counts else 0}
