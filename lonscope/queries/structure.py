"""Plateaus, funnels, centrality, paths and metrics, computed inside the database."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Protocol, cast

import numpy as np
import pandas as pd
from tqdm import TqdmWarning

from lonscope import cypher
from lonscope.database import Database
from lonscope.errors import DatabaseError
from lonscope.model import Metrics
from lonscope.record import METRICS

# Sums of floats depend on their order, and Leiden honours its seed on one thread only.
_REPEATABLE: dict[str, Any] = {"concurrency": 1, "log_progress": False}


class Claim(Protocol):
    """The right to write one study."""

    @property
    def database(self) -> Database: ...

    @property
    def study(self) -> str: ...

    def confirm(self) -> None: ...

    def sweep(self, statement: str, /, **parameters: Any) -> None: ...


class Structure:
    """Computes a study's structure, which must have been cleared, from its optima and escapes.

    GDS plans each projection's statement afresh, which on a small network takes far longer than
    the work. So nothing is projected that need not be.
    """

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.database = claim.database

    @cached_property
    def gds(self) -> Any:
        # In a notebook it would ask for widgets, for progress bars that are never shown.
        with warnings.catch_warnings(action="ignore", category=TqdmWarning):
            from graphdatascience import GraphDataScience

        with self.database.explained():
            return GraphDataScience(
                self.database.driver,
                database=self.database.address.database,
                arrow=False,
                aura_ds=False,
                show_progress=False,
            )

    def compute(self, seed: int = 0, analyses: bool = True) -> Metrics:
        """Compute and store the structure, and return its metrics.

        Without ``analyses``, only what the metrics need: no centrality and no paths.
        """
        (order,) = self.database.read("structure/order", study=self.claim.study)
        self.claim.sweep("structure/rank", ranked=order["ranked"], best=order["best"])
        labels = self._plateaus() if order["has_ties"] else list(range(len(order["ranked"])))
        self.claim.sweep("structure/plateaus", labels=labels)
        self.claim.sweep("structure/compress")
        self.claim.sweep("structure/funnels", funnels=self._funnels(len(labels)))
        metrics = measure(self.database, self.claim.study)
        if analyses:
            self._write_centrality(metrics, seed)
            with self.projected("steps") as graph:
                self.claim.sweep("structure/likeliest", graph=graph.name(), ranked=order["ranked"])
        return metrics

    @contextmanager
    def projected(self, purpose: str) -> Iterator[Any]:
        """A projection that is dropped afterwards, whatever happens.

        Its name is the study's own, so analyses of two studies do not meet, and what a killed
        command left behind is dropped by the next.
        """
        name = "lonscope-" + hashlib.sha256(self.claim.study.encode()).hexdigest()[:20]
        statement = cypher.text(f"structure/project_{purpose}")
        with self.database.explained():
            self.gds.graph.drop(name, fail_if_missing=False)
            try:
                graph, _ = self.gds.graph.project.cypher(
                    statement, study=self.claim.study, graph=name
                )
                # The client would wait ten minutes for a server that has gone.
                self.claim.confirm()
                yield graph
            finally:
                with suppress(DatabaseError), self.database.explained():
                    self.gds.graph.drop(name, fail_if_missing=False)

    def _plateaus(self) -> list[int]:
        """Each optimum's component under the neutral escapes, by rank."""
        with self.projected("neutral") as graph:
            found = self.gds.wcc.stream(graph, log_progress=False)
        return found.sort_values("nodeId").componentId.tolist()

    def _funnels(self, optima: int) -> list[str | None]:
        """Each plateau's sink, by rank. A way up leads to a plateau that came before."""
        sinks: list[str | None] = [None] * optima
        for row in self.database.stream("structure/ways_up", study=self.claim.study):
            sinks[row["rank"] - 1] = sinks[row["next"] - 1] if row["next"] else row["id"]
        return sinks

    def _write_centrality(self, metrics: Metrics, seed: int) -> None:
        scores, labels = np.ones(metrics["optima"]), np.arange(metrics["optima"])
        if metrics["edges"]:
            with self.projected("escapes") as graph:
                scores, labels = self._pagerank(graph), self._leiden(graph, seed)
        self.claim.sweep(
            "structure/centrality",
            # GDS drops the rank that reaches a sink. Scaled to a sum of 1, its scores equal
            # those of the usual PageRank, which spreads that rank over all nodes.
            pagerank=(scores / scores.sum()).tolist(),
            community=(pd.factorize(labels)[0] + 1).tolist(),
        )

    def _pagerank(self, graph: Any) -> np.ndarray:
        found = self.gds.page_rank.stream(
            graph,
            relationship_weight_property="weight",
            max_iterations=200,
            tolerance=1e-10,
            **_REPEATABLE,
        )
        return found.sort_values("nodeId").score.to_numpy()

    def _leiden(self, graph: Any, seed: int) -> np.ndarray:
        self.claim.confirm()
        self.gds.graph.relationships.to_undirected(
            graph, "ESCAPES_TO", "JOINS", aggregation="SUM", **_REPEATABLE
        )
        self.claim.confirm()
        found = self.gds.leiden.stream(
            graph,
            relationship_types=["JOINS"],
            relationship_weight_property="weight",
            random_seed=seed,
            **_REPEATABLE,
        )
        return found.sort_values("nodeId").communityId.to_numpy()


def measure(database: Database, study: str) -> Metrics:
    """Run each statement in ``cypher/metrics``."""
    values = {name: database.read(f"metrics/{name}", study=study)[0][name] for name in METRICS}
    return cast(Metrics, values)
