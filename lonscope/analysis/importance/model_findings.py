"""The findings that need fitted models, and how far they go."""

import numpy as np
import pandas as pd

from lonscope.analysis.importance import explainers
from lonscope.analysis.importance.attributions import MODEL_TABLES, Explanations, explained_table
from lonscope.analysis.importance.effort import Effort, may_permute
from lonscope.analysis.importance.explanation import explain_best
from lonscope.analysis.importance.prefilter import prefilter_table
from lonscope.findings import Findings
from lonscope.fitness.objective import Objective, TableObjective
from lonscope.model import LON, Search
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings
from lonscope.wording import absences, cautions, notes


def add_models(
    findings: Findings,
    lon: LON,
    high: pd.Series,
    search: Search | None,
    objective: Objective,
    settings: Settings,
    workers: Workers,
) -> Explanations:
    """Explain the best optima, and fill ``explained`` and ``prefilter``."""
    if not isinstance(objective, TableObjective):
        findings.absent |= dict.fromkeys(MODEL_TABLES, absences.function_has_no_model())
        return Explanations({})
    if objective.dataset.several:
        findings.absent |= dict.fromkeys(MODEL_TABLES, absences.several_models())
        return Explanations({})
    ranked = lon.ranked()
    effort = Effort.of(
        objective, settings, ranked.bits.iloc[0], search.evaluations if search else 0
    )
    best = ranked.bits.iloc[: effort.optima].tolist()
    explanations = explain_best(best, objective, settings, effort, workers)
    _add_explained(findings, explanations, lon, objective, settings, effort)
    if rankings := _full_rankings(findings, explanations):
        known = pd.concat([ranked, search.front]) if search and len(search.front) else ranked
        if "score" in ranked:
            known = ranked.assign(fitness=ranked.score).dropna(subset="fitness")
        known = known.sort_values("fitness", ascending=False, kind="stable")
        findings.prefilter = prefilter_table(
            rankings, known, high, objective, settings, effort, workers
        )
    return explanations


def _add_explained(
    findings: Findings,
    explanations: Explanations,
    lon: LON,
    objective: TableObjective,
    settings: Settings,
    effort: Effort,
) -> None:
    if errors := explanations.errors:
        findings.warnings.append(cautions.failed_explanations(len(errors), errors[0]))
    if settings.shap == "none":
        findings.absent.setdefault("shap", absences.shap_off())
    if not explanations.optima:
        findings.absent |= dict.fromkeys(MODEL_TABLES, absences.none_explained(bool(errors)))
        return
    findings.explained = explained_table(explanations, lon.features)
    if not (has_coefficients := explanations.has("coefficient")):
        findings.absent.setdefault("coefficient", absences.no_coefficients())
    if not explanations.has("shap"):
        reason = absences.no_effects() if may_permute(settings) else absences.shap_too_slow()
        findings.absent.setdefault("shap", reason)
    used = sorted({name for model in explanations.models() for name in model.explainers})
    if used and settings.shap not in ("auto", *used):
        findings.warnings.append(cautions.other_explainer(settings.shap, used[0]))
    count, is_sampled = len(explanations.optima), "permutation" in used and not has_coefficients
    findings.notes["importance"] = notes.explained(
        optima=(count, len(lon.optima)),
        is_cut=count < effort.optima and effort.budget.expired,
        rows=(effort.rows, len(objective.dataset.y)),
        explainers=used,
        tree_rows=explainers.TREE_ROWS,
        predictions=explainers.PREDICTIONS if is_sampled else None,
    )


def _full_rankings(findings: Findings, explanations: Explanations) -> dict[str, np.ndarray]:
    """The rankings that a user could filter by before a search."""
    full = explanations.full
    rankings = {name: getattr(full, name) for name in ("shap", "coefficient")} if full else {}
    rankings = {name: values for name, values in rankings.items() if values.max() > 0}
    if not rankings:
        findings.absent.setdefault("prefilter", absences.no_ranking())
    return rankings
