"""Results to draw, made without a database."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd

from lonscope import analysis, fitness, samplers, tables
from lonscope.analysis.answer import judge
from lonscope.analysis.importance.tau import tau_table
from lonscope.findings import Findings, Results
from lonscope.model import LON, Batch, Search
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings
from lonscope.workflow.analyse import with_model
from lonscope.workflow.problem import Problem

AWKWARD = (
    "</script><b>",
    "href_count",
    "=1+1",
    "a'b\"c",
    "größe",
    "$x^$",
    "_年齢",
    "<!--{{ 7*7 }}",
)


def lon_of(scores, escapes, features=(), minimise=False):
    """A LON from ``{bits: fitness}`` and ``(source, target, weight)``, with no structure yet."""
    values = np.array(list(scores.values()), dtype=float)
    level = np.round(values * 1e6).astype(int) * (-1 if minimise else 1)
    optima = pd.DataFrame({"bits": pd.Series(list(scores), dtype=str), "fitness": values})
    optima = optima.assign(level=level, visits=1 + optima.index % 5, returns=0, basin=np.nan)
    position = {bits: row for row, bits in enumerate(scores)}
    edges = [(position[source], position[target], weight) for source, target, weight in escapes]
    edges = pd.DataFrame(edges, columns=["source", "target", "weight"])
    return LON.of([Batch(0, optima, edges)], features, minimise)


def structured(lon):
    """The LON with its plateaus, sinks and funnels."""
    neutral, improving = (lon.edges[lon.edges.kind == kind] for kind in ("neutral", "improving"))
    graph = nx.from_pandas_edgelist(neutral)
    graph.add_nodes_from(lon.optima.bits)
    plateau = {bits: min(group) for group in nx.connected_components(graph) for bits in group}
    leads = {plateau[edge.source]: plateau[edge.target] for edge in improving.itertuples()}

    def sink(start):
        return sink(leads[start]) if start in leads else start

    ids = lon.optima.bits.map(plateau)
    optima = lon.optima.assign(plateau=ids, is_sink=~ids.isin(leads), funnel=ids.map(sink))
    return replace(lon, optima=optima)


def results_of(lon, findings=None, **changes):
    results = Results(
        name="trial",
        status="finished",
        sampler="ils",
        config={"metric": "balanced_accuracy", "seed": 0, "keep": [], "model_params": {"C": 2}},
        data={"rows": 90, "features": list(lon.features), "target": "y", "task": "classification"},
        provenance={"fingerprint": "ab" * 32, "created": "2025-01-02", "versions": {"numpy": "2"}},
        evaluations=16,
        metrics=None,
        lon=lon,
        findings=findings or Findings(),
    )
    return replace(results, **changes)


def explored(lon, beta=None, **changes):
    """Results with what the analysis finds in a LON that has no model."""
    lon = structured(lon)
    with Workers(1) as workers:
        findings = analysis.explore(lon, None, None, Settings(beta=beta), workers)
    if findings.members is not None:
        lon.optima["cluster"] = lon.optima.bits.map(findings.members.set_index("bits").cluster)
    return results_of(lon, findings, **changes)


def analysed(frame, y):
    """Results of the real search and analysis of a table."""
    dataset, settings = tables.read(frame, y.rename("y")), Settings(metric="r2", shap="none")
    objective = fitness.build(dataset, settings)
    settings = samplers.plan(objective, settings)
    with Workers(1) as workers:
        batches = list(samplers.sample(objective, settings, workers))
        lon, search = structured(LON.of(batches, dataset.features)), Search.of(batches)
        findings = analysis.explore(lon, search, objective, settings, workers)
        findings |= judge(lon, search, objective, settings, workers)
        findings = with_model(findings, Problem("table", objective, settings))
    return results_of(
        lon, findings, config=objective.describe(), data=dataset.summary(), sampler=settings.sampler
    )


def counted_by_hand():
    """Optima 1 and 2 are the global plateau, 3 ends another funnel, 4 and 5 are a plateau."""
    scores = {"1100": 0.9, "1110": 0.9, "0001": 0.8, "0110": 0.7, "0111": 0.7, "1001": 0.6}
    escapes = [
        ("1100", "1110", 2),
        ("0110", "0111", 1),
        ("0110", "1100", 3),
        ("0111", "1110", 4),
        ("1001", "0001", 5),
        ("0001", "0111", 1),
    ]
    return explored(lon_of(scores, escapes, ("age", "dose", "dose squared", "sex")), beta=0.7)


def scattered(features, optima, seed=0):
    """A LON of random subsets, each with escapes to two others."""
    random = np.random.default_rng(seed)
    matrix = np.unique(random.random((optima, len(features))) < 0.4, axis=0)
    bits = ["".join(map(str, row)) for row in matrix.astype(int)]
    scores = dict(zip(bits, random.normal(0.8, 0.03, len(bits)).round(3), strict=True))
    pairs = {(source, bits[to]) for source in bits for to in random.integers(len(bits), size=2)}
    return lon_of(scores, [(a, b, 1) for a, b in sorted(pairs) if a != b], features)


def complete(features, optima=40):
    """Results with every table filled in. The first feature is essential, the next two a pair."""
    results = explored(scattered(features, optima))
    findings, size, random = results.findings, len(features), np.random.default_rng(1)
    full = pd.DataFrame({"scope": "all features", "feature": features})
    table = pd.concat([findings.importance, full], ignore_index=True)
    findings.importance = table.assign(
        coefficient=random.random(len(table)), shap=random.random(len(table))
    )
    findings.tau = tau_table(findings.importance, {}, 0.05)
    findings.tau = findings.tau.assign(low=findings.tau.tau - 0.1, high=findings.tau.tau + 0.1)
    loss = np.array([0.2, 0.01, 0.01] + [0.0] * (size - 3))
    findings.verdicts = pd.DataFrame(
        {
            "feature": features,
            "verdict": ["essential"] + ["replaceable"] * 2 + ["unneeded"] * (size - 3),
            "group": [None, 1, 1] + [None] * (size - 3),
            "replaced_by": [[], [[features[2]]], [[features[1]]]] + [[]] * (size - 3),
            "loss": loss,
            "loss_low": loss - 0.02,
            "loss_high": loss + 0.02,
            "stability": [1.0, 0.6] + [1.0] * (size - 2),
            "weak": [False, True] + [False] * (size - 2),
        }
    )
    subsets = [bits.ljust(size, "0") for bits in ("110", "101")]
    findings.subsets = pd.DataFrame({"bits": subsets, "size": 2, "score": [0.84, 0.83]}).assign(
        cost=[12.0, 7.5], recommended=[True, False], cheapest=[False, True]
    )
    findings.holdout = pd.DataFrame(
        [("recommended", 2, 30, 0.81, 0.7, 0.9), ("all features", size, 30, 0.78, 0.66, 0.88)],
        columns=["model", "size", "rows", "score", "low", "high"],
    )
    findings.sizes = pd.DataFrame(
        {
            "path": ["elimination", "price"],
            "size": [2, 1],
            "bits": subsets[::-1],
            "expected_score": [0.8, 0.7],
            "low": 0.6,
            "high": 0.9,
        }
    )
    findings.front = pd.DataFrame({"size": [1, 2], "fitness": [0.7, 0.85], "bits": subsets})
    findings.costs = pd.DataFrame(
        {"cost": [0, 1530], "score": [0.7, 0.85], "size": [1, 2], "bits": subsets}
    ).assign(recommended=[False, True])
    findings.panels = pd.DataFrame(
        [(AWKWARD[0], 1530, "essential", features[:3], features[:1], [], 0.1, 0, 0.2, AWKWARD[0])],
        columns=[
            *("panel", "cost", "verdict", "features", "used", "replaced_by"),
            *("loss", "loss_low", "loss_high", "reason"),
        ],
    )
    points = [(0.5, None), (2.0, None), (None, "(missing)"), (None, AWKWARD[0]), (None, "$x$")]
    findings.curves = pd.DataFrame(points, columns=["value", "category"]).assign(
        feature=[features[0]] * 3 + [features[1]] * 2,
        output=AWKWARD[0],
        prediction=[0.1, 0.4, 0.3, 0.2, 0.6],
    )
    findings.calibration = pd.DataFrame(
        [(AWKWARD[0], 0.1, 0.15, 0.05, 0.3, 40), (AWKWARD[0], 0.8, 0.7, 0.55, 0.8, 50)],
        columns=["output", "predicted", "observed", "low", "high", "rows"],
    )
    findings.interactions = pd.DataFrame(
        {"first": features[:3], "second": features[1:4], "strength": [0.02, 0.05, 0.01]}
    ).assign(kind=["synergy", "overlap", "synergy"])
    findings.runs = pd.DataFrame({"run": range(3), "fitness": [0.85, 0.8, 0.85]}).assign(
        reached_best=[True, False, True], new_subsets=[1, 0, 1]
    )
    findings.prefilter = pd.DataFrame({"ranking": ["shap"] * 2 + ["coefficient"] * 2}).assign(
        k=[1, 2] * 2, fitness=[0.7, 0.8, np.nan, 0.75], optima_left=[0, 0.5, 0, 0.25]
    )
    findings.absent.clear()
    findings.answer = [f"Keep {features[0]}.", f"Keep one of {features[1]} and {features[2]}."]
    findings.warnings = [f"Column {features[3]} is constant."]
    return results
