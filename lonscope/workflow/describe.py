"""The properties that a ``:Study`` node says its problem with, and by which it is recognised."""

import hashlib
import json
import platform
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from typing import Any

import pandas as pd

from lonscope.contents import Contents, StoredFindings, Unsaved
from lonscope.database import Database
from lonscope.dataset import Dataset
from lonscope.findings import IMPORTED, Findings
from lonscope.fitness.evaluated import EvaluatedObjective
from lonscope.model import LON, Batch
from lonscope.record import SCHEMA_VERSION
from lonscope.workflow.problem import Problem

_LIBRARIES = (
    *("lonscope", "numpy", "scipy", "pandas", "scikit-learn"),
    *("numba", "shap", "neo4j", "graphdatascience"),
)
_ANALYSIS_SETTINGS = (
    *("beta", "shap", "explain", "time_limit"),
    *("tolerance", "price", "costs", "panels"),
)


def of_problem(problem: Problem) -> dict[str, Any]:
    features = problem.objective.features
    analysis = {key: getattr(problem.settings, key) for key in _ANALYSIS_SETTINGS}
    analysis |= problem.settings.recorded_rate
    analysis |= {} if problem.settings.analyses else {"analyses": False}
    described = _properties(problem.fingerprint, features, problem.dataset, problem.config())
    if isinstance(table := problem.objective, EvaluatedObjective):
        counts = {"trials": table.rows, "configurations": len(table.values), "fitness": table.title}
        described["data"] = json.dumps(json.loads(described["data"]) | counts)
    return described | {
        "space": problem.space,
        "analysis": json.dumps(analysis),
        "landscape": problem.landscape,
        "source": problem.source and json.dumps(problem.source),
        "reading": problem.reading and json.dumps(problem.reading),
    }


def of_import(lon: LON) -> dict[str, Any]:
    rows = [pd.util.hash_pandas_object(part).to_numpy() for part in (lon.optima, lon.edges)]
    fingerprint = hashlib.sha256(b"".join(part.tobytes() for part in rows)).hexdigest()
    config = {"sampler": IMPORTED, "metric": "fitness", "minimise": lon.minimise}
    best = set(lon.optima.bits[lon.optima.is_global])
    runs = {"runs": len(lon.run_ends), "successes": sum(end in best for end in lon.run_ends)}
    return _properties(fingerprint, lon.features, None, config) | (runs if lon.run_ends else {})


def unsaved(
    problem: Problem,
    name: str | None,
    batches: list[Batch],
    findings: Findings,
    ended: dict[str, Any],
    lon: LON | None = None,
) -> Contents:
    """A study that is not stored. ``ended`` are the properties that its search settled.

    ``lon`` is that of the batches, if they have been folded already.
    """
    properties: dict[str, Any] = {"study": name or problem.title, "schema_version": SCHEMA_VERSION}
    properties |= of_problem(problem) | provenance() | ended
    written = StoredFindings.of(problem.with_reading_warnings(findings))
    return Contents.of(properties, written, problem.folds(), Unsaved(batches, bool(name), {}), lon)


def provenance() -> dict[str, Any]:
    created = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {"versions": json.dumps(_installed()), "created": created}


def versions(graph: Database, libraries: dict[str, str] | None = None) -> dict[str, str]:
    """The property with the versions of the server and the ``libraries``, or those installed.

    It is written with each answer, so that a report cites the release that gave it.
    """
    known = (libraries or _installed()) | graph.read("schema/versions")[0]
    return {"versions": json.dumps(known)}


@cache
def _installed() -> dict[str, str]:
    versions = {library: metadata.version(library) for library in _LIBRARIES}
    return versions | {"python": platform.python_version()}


def _properties(
    fingerprint: str, features: Sequence[str], dataset: Dataset | None, config: dict[str, Any]
) -> dict[str, Any]:
    no_table = {"rows": None, "features": list(features), "target": None, "task": None}
    return {
        "sampler": config["sampler"],
        "fingerprint": fingerprint,
        "features": list(features),
        "minimise": config.get("minimise", False),
        "data": json.dumps(dataset.summary() if dataset else no_table),
        "config": json.dumps(config),
    }
