"""The findings that need fitted models, and the sentences that say how far they go."""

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

_EXPLAINERS = {
    "linear": "the linear explainer, on every validation row",
    "tree": f"the tree explainer, on up to {explainers.TREE_ROWS} validation rows a fold",
    "permutation": "the permutation explainer",
}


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
        reason = "The objective is a function, so there is no model to explain."
        findings.absent |= dict.fromkeys(MODEL_TABLES, reason)
        return Explanations({})
    ranked = lon.ranked()
    effort = Effort.of(
        objective, settings, ranked.bits.iloc[0], search.evaluations if search else 0
    )
    best = ranked.bits.iloc[: effort.optima].tolist()
    explanations = explain_best(best, objective, settings, effort, workers)
    _add_explained(findings, explanations, lon, objective, settings, effort)
    if rankings := _full_rankings(findings, explanations):
        known = pd.concat([ranked, search.front] if search else [ranked])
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
    if explanations.errors:
        findings.warnings.append(
            f"{len(explanations.errors)} of the models could not be explained. "
            f"{explanations.errors[0]}"
        )
    if settings.shap == "none":
        findings.absent.setdefault("shap", "SHAP was turned off by --shap none.")
    if not explanations.optima:
        cause = "it failed" if explanations.errors else "the time limit was reached"
        findings.absent |= dict.fromkeys(
            MODEL_TABLES, f"No optimum's model was explained, as {cause}."
        )
        return
    findings.explained = explained_table(explanations, lon.features)
    if not explanations.has("coefficient"):
        reason = "The model has no coefficients that belong to single features."
        findings.absent.setdefault("coefficient", reason)
    if not explanations.has("shap"):
        reason = "No feature changes the model's answers."
        if not may_permute(settings):
            reason = "The time limit is too short for this model's SHAP; pass --shap permutation."
        findings.absent.setdefault("shap", reason)
    used = sorted({name for model in explanations.models() for name in model.explainers})
    if used and settings.shap not in ("auto", *used):
        findings.warnings.append(
            f"--shap {settings.shap} does not fit this model, so the {used[0]} explainer was used."
        )
    findings.notes["importance"] = _limits(explanations, used, len(lon.optima), objective, effort)


def _limits(
    explanations: Explanations,
    used: list[str],
    n_optima: int,
    objective: TableObjective,
    effort: Effort,
) -> str:
    """What was explained, how, and on which rows."""
    count, rows = len(explanations.optima), len(objective.dataset.y)
    sentences = ["Every optimum was explained."]
    if count < n_optima:
        cause = (
            "the time limit" if count < effort.optima and effort.budget.expired else "see --explain"
        )
        sentences = [
            f"The best {count:,} of {n_optima:,} optima were explained ({cause}); coefficients and "
            "SHAP are means over these alone."
        ]
    if effort.rows < rows:
        sentences.append(f"Their models saw about {effort.rows:,} of the {rows:,} rows.")
    if used:
        sentences.append(f"SHAP values come from {' and '.join(_EXPLAINERS[n] for n in used)}.")
    if "permutation" in used and not explanations.has("coefficient"):
        sentences.append(f"Permutations made about {explainers.PREDICTIONS:,} predictions a fold.")
    return " ".join(sentences)


def _full_rankings(findings: Findings, explanations: Explanations) -> dict[str, np.ndarray]:
    """The rankings that a user could filter by before a search."""
    full = explanations.full
    rankings = {name: getattr(full, name) for name in ("shap", "coefficient")} if full else {}
    rankings = {name: values for name, values in rankings.items() if values.max() > 0}
    if not rankings:
        reason = "The model with all features gave no coefficients or SHAP values to filter by."
        findings.absent.setdefault("prefilter", reason)
    return rankings
