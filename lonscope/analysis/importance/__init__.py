"""The analysis of Adair, Thomson and Brownlee (2024), from a LON to its tables."""

from typing import TYPE_CHECKING

import pandas as pd

from lonscope.analysis.importance import clusters, tau, thresholds
from lonscope.analysis.importance.attributions import MODEL_TABLES, Explanations, importance_table
from lonscope.findings import Findings
from lonscope.model import LON, Search
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings, confidence
from lonscope.wording import absences, cautions, notes

if TYPE_CHECKING:
    from lonscope.fitness.objective import Objective

_CLUSTER_TABLES = ("clusters", "members", "dendrogram")


def explore(
    lon: LON,
    search: Search | None,
    objective: "Objective | None",
    settings: Settings,
    workers: Workers,
) -> Findings:
    """Presence, clusters, coefficients, SHAP, tau and the cost of pre-filtering.

    What does not apply to this LON or model is left out, with the reason in ``absent``.
    """
    findings = Findings()
    findings.beta = beta = _beta(findings, lon, settings)
    findings.distribution = thresholds.distribution(lon, beta)
    if not lon.features:
        names = ("presence", "importance", "tau", *_CLUSTER_TABLES, *MODEL_TABLES)
        findings.absent |= dict.fromkeys(names, absences.no_features())
        return findings
    ranked = lon.ranked()
    high = ranked[lon.is_high(beta)[ranked.index]].reset_index(drop=True)
    findings.presence = thresholds.presence_curves(lon, beta)
    high = _add_clusters(findings, high, lon, settings.seed)
    if objective is None or objective.search_space:
        explanations = Explanations({})
        findings.absent |= dict.fromkeys(MODEL_TABLES, absences.no_model())
    else:
        # This loads the fitness package, and with it numba and scikit-learn.
        from lonscope.analysis.importance.model_findings import add_models

        explanations = add_models(findings, lon, high.bits, search, objective, settings, workers)
    findings.importance = importance_table(high, lon, explanations)
    _add_tau(findings, lon, high.bits, explanations, search.paths if search else (), settings)
    return findings


def _beta(findings: Findings, lon: LON, settings: Settings) -> float:
    if settings.beta is None:
        return thresholds.default_beta(lon, halve=settings.protocol != "adair2024")
    if lon.is_high(settings.beta).any():
        return float(settings.beta)
    best = float(lon.ranked().fitness.iloc[0])
    findings.warnings.append(cautions.beta_too_high(settings.beta, best))
    return best


def _add_clusters(findings: Findings, high: pd.DataFrame, lon: LON, seed: int) -> pd.DataFrame:
    """Fill the tables of clusters, and return the high optima with their ``cluster``, if any."""
    high = high.drop(columns="cluster", errors="ignore")
    if len(high) < 3:
        reason = absences.too_few_to_cluster(len(high), len(lon.optima) >= 3)
        findings.absent |= dict.fromkeys(_CLUSTER_TABLES, reason)
        return high
    clustering = clusters.cluster(lon.held(high.bits), seed)
    high = high.assign(cluster=clustering.labels)
    findings.clusters = clusters.cluster_table(high)
    findings.members = high[["bits", "cluster"]].sort_values("bits", ignore_index=True)
    findings.dendrogram = clustering.dendrogram
    if len(high) > clusters.MOST_LEAVES:
        findings.notes["clusters"] = notes.clustered_sample(clusters.MOST_LEAVES, len(high))
    if len(high) > len(clustering.dendrogram) + 1:
        findings.notes["dendrogram"] = notes.top_links(len(clustering.dendrogram))
    return high


def _add_tau(
    findings: Findings,
    lon: LON,
    high: pd.Series,
    explanations: Explanations,
    paths: tuple[tuple[str, ...], ...],
    settings: Settings,
) -> None:
    if len(high) == 1:
        findings.absent["tau"] = absences.one_high_optimum()
        return
    # An optimum that was only ever rejected is on no path, and would be in no resample.
    has_runs = len(paths) > 1 and set(high) <= set().union(*paths)
    resampled = tau.resample_runs(paths, lon, high, explanations, settings.seed) if has_runs else {}
    table = tau.tau_table(findings.importance, resampled, settings.error_rate)
    if table.empty:
        findings.absent["tau"] = absences.tied_rankings()
        return
    findings.tau = table
    if table.low.notna().any():
        level = confidence(settings.recorded_rate)
        findings.notes["tau"] = notes.resampled_runs(level, tau.RESAMPLES, len(paths))
