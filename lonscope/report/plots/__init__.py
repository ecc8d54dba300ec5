"""The plots of a study, by name. matplotlib is loaded when the first one is drawn."""

import importlib
from typing import TYPE_CHECKING, NamedTuple

from lonscope.errors import InputError, suggest
from lonscope.findings import Results
from lonscope.report import wording
from lonscope.report.exports import agreement, importance
from lonscope.wording.words import own_words

if TYPE_CHECKING:
    from lonscope.report.plots.canvas import Plot


class Entry(NamedTuple):
    #: The module that has a function of the plot's name.
    module: str
    #: The table of the findings that it draws; None for the LON itself.
    table: str | None
    title: str


CATALOGUE = {
    "sizes": Entry("choice", "sizes", "What fewer features cost on unseen rows"),
    "verdicts": Entry("choice", "verdicts", "What each feature is worth"),
    "costs": Entry("costs", "costs", "Cost against score"),
    "curves": Entry("curves", "curves", "What the recommended model does with each feature"),
    "calibration": Entry("calibration", "calibration", "Calibration of its probabilities"),
    "holdout": Entry("choice", "holdout", "Scores on held-out rows"),
    "front": Entry("choice", "front", "Size against score"),
    "interactions": Entry("pairs", "interactions", "Features that help each other or overlap"),
    "lon": Entry("lon", None, "The local optima network"),
    "beeswarm": Entry("lon", None, "Fitness of the optima"),
    "presence": Entry("lon", "presence", "Presence as the threshold rises"),
    "dendrogram": Entry("clustering", "dendrogram", "Clusters of high optima"),
    "clusters": Entry("clustering", "clusters", "Presence in each cluster"),
    "importance": Entry("rankings", "importance", "Importance among the high optima"),
    "ranks": Entry("rankings", "tau", "Rankings among the high optima"),
    "cluster_importance": Entry("rankings", "clusters", "Importance in the best cluster"),
    "cluster_ranks": Entry("rankings", "tau", "Rankings in the best cluster"),
    "tau": Entry("rankings", "tau", "Agreement between all rankings"),
    "prefilter": Entry("choice", "prefilter", "What filtering first would cost"),
    "runs": Entry("sufficiency", "runs", "What each run found"),
    "tau_intervals": Entry("sufficiency", "tau", "How firm the agreement is"),
}


def plot(results: Results, name: str) -> "Plot":
    """One of ``PLOTS``, as a matplotlib Figure that pyplot knows nothing of."""
    if name not in CATALOGUE:
        raise InputError(f"There is no plot {name!r}. {suggest(str(name), CATALOGUE)}")
    if reason := why_absent(results, name):
        raise InputError(f"Study {results.name!r} has no plot {name!r}. {reason}")
    from lonscope.report.plots.canvas import styled

    module = importlib.import_module(f"{__name__}.{CATALOGUE[name].module}")
    with styled():
        figure = getattr(module, name)(results)
    figure.caption = own_words(figure.caption, results.lon)
    for text in figure.texts:
        text.set_text(own_words(text.get_text(), results.lon))
    return figure


def why_absent(results: Results, name: str) -> str | None:
    """A sentence on why a plot cannot be drawn, or None if it can."""
    findings, table = results.findings, CATALOGUE[name].table
    if results.lon.optima.empty:
        return "No optima have been found yet."
    if table is None:
        return None
    rows = getattr(findings, table)
    if rows is not None and not rows.empty:
        return _why_too_little(results, name)
    if reason := findings.absent.get(table):
        return str(reason)
    if rows is not None:
        return str(findings.notes.get(table, "The analysis found nothing to draw."))
    if results.status == "unfinished":
        return "The study is unfinished, and has not been analysed yet."
    return "This was not computed for this study."


def _why_too_little(results: Results, name: str) -> str | None:
    """Why a plot has nothing to show although its table is there."""
    findings = results.findings
    scope = "cluster 1" if name.startswith("cluster") else "high"
    if name == "verdicts" and findings.tables()["verdicts"].loss.isna().all():
        return "No feature's loss was measured."
    if name.startswith("cluster") and (findings.clusters is None or len(findings.clusters) < 2):
        return str(findings.absent.get("clusters", "The high optima form a single cluster."))
    if name.endswith("importance") and importance(findings, scope).empty:
        return "No optimum is as fit as beta."
    if name.endswith("importance") and not importance(findings, scope).presence.any():
        return "These optima hold no feature."
    if name == "presence" and not findings.tables()["presence"].presence.any():
        return "No optimum holds a feature."
    if name.endswith("ranks") and agreement(findings, scope).tau.isna().all():
        return "There are no two rankings to compare."
    if name == "tau_intervals" and agreement(findings, scope).low.isna().all():
        if wording.is_exact(results):
            return "Tau is exact, so it has no interval."
        return "An interval for tau needs several ILS runs that accepted the high optima."
    return None
