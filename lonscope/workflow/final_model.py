"""What a study holds of its recommended model: the model itself, its curves and its effects."""

import json
import warnings
from collections.abc import Callable, Sequence

import pandas as pd

from lonscope.contents import Contents
from lonscope.errors import InputError, suggest
from lonscope.findings import Findings
from lonscope.fitness import MODELS
from lonscope.fitness.validated import ValidatedObjective
from lonscope.model import to_columns
from lonscope.prediction import document, sql
from lonscope.prediction.columns import outputs_of, require_times
from lonscope.prediction.curves import curves
from lonscope.prediction.effects import effects
from lonscope.prediction.equation import equation_of
from lonscope.prediction.predictor import Predictor
from lonscope.prediction.several import MultiTarget, each_of
from lonscope.prediction.trained import Trained
from lonscope.selection.constants import FEW
from lonscope.selection.threads import one_thread
from lonscope.settings import FORMULAS, confidence
from lonscope.wording import absences, formula
from lonscope.workflow import fit
from lonscope.workflow.problem import Problem

_TABLES = ("curves", "effects")


def of_model(findings: Findings, problem: Problem) -> Findings:
    """JSON holds neither k-NN, which is its rows, nor the user's own model, which is code."""
    objective, budget = problem.objective, problem.budget()
    assert isinstance(objective, ValidatedObjective)
    is_stored = {part.objective.name for part in objective.parts} <= MODELS.keys() - {"knn"}
    columns, found = to_columns(findings.recommended(), len(objective.features)), Findings()
    why = absences.out_of_time() if columns else absences.none_recommended()
    try:
        with one_thread(), warnings.catch_warnings(action="ignore"):
            model = fit.fit_model(problem, columns) if is_stored else None
            if model:
                fit.carry(model, fit.listed(findings, objective.features), problem, budget)
                found.model = document.to_json(model)
            if columns and not budget.expired:
                trained = _trained(model or fit.fit_model(problem, columns), problem)
                found.curves, why = _curves(trained, findings, problem), absences.no_equation()
                if all(each.has_equation for each in trained):
                    found.effects = _effects(trained, problem.settings.error_rate)
    except Exception as error:
        # The answer stands without these. ``Study.model`` tries again, and says why it fails.
        why = absences.fit_failed(type(error.__cause__ or error).__name__)
    found.absent = {name: why for name in _TABLES if getattr(found, name) is None}
    return found


def _curves(trained: list[Trained], findings: Findings, problem: Problem) -> pd.DataFrame:
    """The partial-dependence curves of the ``FEW`` features that are worth most."""
    worth = findings.table("verdicts").set_index("feature").loss[findings.recommended_names()]
    shown = worth.astype(float).sort_values(ascending=False, kind="stable").index[:FEW]
    rate, budget = problem.settings.error_rate, problem.budget()
    return _by_target(trained, lambda each: curves(each, shown, rate, budget))


def _effects(trained: list[Trained], error_rate: float) -> pd.DataFrame:
    return _by_target(trained, lambda each: effects(each, error_rate))


def formula_of(
    contents: Contents,
    model: Predictor | MultiTarget,
    format: str,
    times: Sequence[float],
    restore: Callable[[], Problem],
) -> str:
    """The table is read only for the effects of a study that does not hold them."""
    if format not in FORMULAS:
        raise InputError(f"There is no format {format!r}. {suggest(str(format), FORMULAS)}")
    outputs = outputs_of(model, (record := contents.record).data)
    require_times(outputs, times)
    for output in outputs:
        equation_of(output.model)
    if format == "sql":
        return sql.select(outputs, times)
    if format == "json":
        if text := document.to_json(model):
            return json.dumps(json.loads(text), indent=1)
        raise InputError("JSON cannot hold this model's classes or parameters. Use plain ones.")
    if (table := contents.findings.effects) is None:
        table = _effects(_trained(model, restore()), record.error_rate)
    return formula.text(table, confidence(record.document("analysis")))


def _trained(model: Predictor | MultiTarget, problem: Problem) -> list[Trained]:
    assert isinstance(problem.objective, ValidatedObjective)
    pairs = zip(each_of(model), problem.objective.parts, strict=True)
    return [Trained(each, part.objective.dataset) for each, part in pairs]


def _by_target(trained: list[Trained], table: Callable[[Trained], pd.DataFrame]) -> pd.DataFrame:
    if len(trained) == 1:
        return table(trained[0])
    tables = [table(each).assign(target=each.dataset.target) for each in trained]
    return pd.concat(tables, ignore_index=True)
