"""The job of ``validate``: the stored model on new rows, and what the study keeps of that."""

import hashlib
import os
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.contents import Contents, StoredFindings
from lonscope.errors import InputError
from lonscope.findings import VALIDATED, Findings
from lonscope.prediction.columns import Output, outputs_of, require_times
from lonscope.prediction.outcomes import Outcomes
from lonscope.prediction.points import MISSING, natural_order
from lonscope.prediction.predictor import Predictor, RiskModel
from lonscope.prediction.several import MultiTarget
from lonscope.prediction.shifts import shifts
from lonscope.prediction.validation import ALL, Validation
from lonscope.runtime import progress
from lonscope.runtime.counting import counted
from lonscope.spelling import option
from lonscope.tables import survival
from lonscope.tables.logarithm import own_name
from lonscope.tables.names import spell
from lonscope.tables.new_rows import NewRows, NewTable

_MOST_GROUPS = 50


def validate(
    contents: Contents,
    model: Predictor | MultiTarget,
    rows: Any,
    y: Any,
    by: str | None,
    times: Sequence[float],
    notation: dict[str, Any],
) -> Findings:
    """The tables that are ``VALIDATED``. ``model`` carries the listed subsets' models."""
    record, tables = contents.record, defaultdict[str, list[pd.DataFrame]](list)
    outputs, config = outputs_of(model, record.data), record.document("config")
    require_times(outputs, times)
    table, given = outputs[0].model.inputs.opened(rows, **notation), _given(y, outputs)
    keywords = record.document("source").get("keywords") or record.document("reading")
    rate = record.error_rate
    for output, metric in zip(outputs, config.get("metrics", [config["metric"]]), strict=True):
        output.model.falls_back_, output.model.subsets_ = False, ()
        new = output.model.read(table)
        outcomes = Outcomes(table, new.written.index, given)
        used, dataset = outcomes.of(output, record.data.get("weight"), keywords.get("group"))
        if left := len(new.written) - len(used):
            progress.say(f"Left out {counted(left, 'row')} without a target or a weight.")
        part = new.part(new.names, used)
        found = Validation(output.model, part, dataset, metric, rate)
        groups = {} if by is None else _groups(outcomes.cells(by, option("by")).iloc[used])
        own = (times or found.usual_times()) if isinstance(output.model, RiskModel) else ()
        made = {
            "validation": [found.scores(groups, own)],
            "validated_subsets": [found.subsets(_others(output.model, table, part.written.index))],
            "validated_calibration": found.calibration(own),
            "shifts": _shifts(contents, output, new, rate) if output is outputs[0] else [],
        }
        target = {"target": output.about["target"]} if len(outputs) > 1 else {}
        for name, frames in made.items():
            tables[name] += [frame.assign(**target) for frame in frames]
    source = Path(rows).name if isinstance(rows, str | os.PathLike) else "a frame"
    digest = hashlib.sha256(b"".join(matrices.digests(new.matrix)) + dataset.y.tobytes())
    said = {"source": source, "digest": digest.hexdigest()[:12]}
    return _findings(
        {name: pd.concat(each).assign(**said) for name, each in tables.items() if each}
    )


def with_validation(contents: Contents, found: Findings) -> tuple[Contents, dict[str, str]]:
    """Add a validation, in place of any on the same rows. Return the study and the tables' JSON."""
    digest, tables = found.table("validation").digest[0], {}
    for name in VALIDATED:
        new, old = getattr(found, name), getattr(contents.findings, name)
        if new is not None or old is not None:
            tables[name] = pd.concat([new, None if old is None else old[old.digest != digest]])
    written = StoredFindings.of(_findings(tables))
    findings = contents.findings | written.read(contents.record.features)
    return replace(contents, findings=findings), written.tables


def _findings(tables: dict[str, Any]) -> Findings:
    return Findings(**{name: table.reset_index(drop=True) for name, table in tables.items()})


def _given(y: Any, outputs: Sequence[Output]) -> dict[str, Any]:
    """The columns that ``y`` stands for, under the study's names."""
    names = [own_name(each.about) for each in outputs]
    if y is None:
        return {}
    if len(names) > 1:
        return dict(pd.DataFrame(y if hasattr(y, "keys") else np.asarray(y), columns=names).items())
    values, events = survival.unpacked(y, None)
    event = outputs[0].about.get("event", "")
    return {names[0]: values} | ({} if events is None else {event: events})


def _groups(cells: pd.Series) -> dict[str, np.ndarray]:
    """The positions of each label's rows."""
    codes, found = pd.factorize(cells)
    if len(found) > _MOST_GROUPS:
        raise InputError(
            f"Column {cells.name!r} has {len(found):,} different values, and {option('by')} takes "
            f"{_MOST_GROUPS} at most. Make a column of bands or years from it."
        )
    spelled = map(spell, found)
    labels = np.array(
        [*(f"{cells.name} = {ALL}" if each == ALL else each for each in spelled), MISSING]
    )
    order = [*natural_order(sorted(set(labels[:-1].tolist()))), MISSING]
    groups = {label: np.flatnonzero(labels[codes] == label) for label in order}
    return {label: rows for label, rows in groups.items() if len(rows)}


def _others(
    model: Predictor, table: NewTable, numbers: pd.Index
) -> list[tuple[Predictor, NewRows]]:
    """The listed subsets whose columns there are, each with the rows of these numbers."""
    whole = [each for each in model.fallbacks_ if table.has(each.inputs.features)]
    if not whole:
        return []
    features = {f.name: f for each in (model, *whole) for f in each.inputs.features}
    try:
        rows = table.read(list(features.values()))
    except InputError as error:
        warnings.warn(f"The listed subsets are not compared. {error}", stacklevel=4)
        return []
    at = rows.written.index.get_indexer(numbers)
    return [(each, rows.part(each.inputs.names, at)) for each in whole] if (at >= 0).all() else []


def _shifts(contents: Contents, output: Output, new: NewRows, rate: float) -> list[pd.DataFrame]:
    """How far the new rows are from the study's. Only release 3 and later stored their spread."""
    if (curves := contents.findings.curves) is None or "rows" not in curves or curves.empty:
        return []
    return [shifts(curves, output.model.inputs.features, new, rate)] if len(new.written) else []
