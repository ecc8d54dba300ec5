"""The one path by which optima and escapes enter the graph."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from lonscope.loader import schema
from lonscope.loader.writer import Writer
from lonscope.model import KINDS, Ban, Batch, feature_names


def write_batch(writer: Writer, batch: Batch, features: Sequence[str]) -> None:
    """Commit a batch whole. One that is already stored adds nothing."""
    optima, bits = batch.optima, batch.optima.bits.tolist()
    schema.make_room(writer.database, bits)
    writer.write(
        "load/batch",
        batch=_properties(batch),
        names=list(features),
        bits=bits,
        digests=list(map(schema.digest, bits)),
        fitness=optima.fitness.astype(float).tolist(),
        level=optima.level.tolist(),
        counts=_counts(batch),
        escapes=_escapes_by_source(batch),
        bans=[_ban(ban, batch, features) for ban in batch.bans],
        kinds=KINDS.tolist(),
    )


def _properties(batch: Batch) -> dict[str, Any]:
    return {
        "index": int(batch.index),
        "path": list(batch.path),
        "returns": batch.optima.returns.tolist() if batch.path else [],
        "complete": bool(batch.complete),
        "scored": batch.scored.astype("<u8").tobytes(),
        "failed": batch.failed.astype("<u8").tobytes(),
        "enumerated": int(batch.enumerated),
        "front_bits": [bits for bits, _ in batch.front],
        "front_fitness": [float(fitness) for _, fitness in batch.front],
        "reached": list(batch.reached) or None,
        "bans": json.dumps(batch.bans) if batch.reached else None,
    } | ({} if batch.complete else _to_retract(batch))


def _to_retract(batch: Batch) -> dict[str, Any]:
    edges = {f"{name}s": batch.edges[name].tolist() for name in ("source", "target", "weight")}
    return {"optima": batch.optima.bits.tolist(), "returns": batch.optima.returns.tolist(), **edges}


def _ban(ban: Ban, batch: Batch, features: Sequence[str]) -> dict[str, Any]:
    source, names = batch.reached.index(ban.optimum), feature_names(ban.bits, features)
    return ban._asdict() | {"source": source, "features": names}


def _counts(batch: Batch) -> list[list[Any]]:
    """Position, visits, returns and basin of the optima to which the batch adds something."""
    counts = batch.optima[["visits", "returns", "basin"]].reset_index(drop=True)
    adding = counts[counts.fillna(0).to_numpy().any(axis=1)]
    return [[position, *map(_number, values)] for position, *values in adding.itertuples(name=None)]


def _number(value: float) -> float | None:
    """Counts are stored as integers, though a column with gaps holds them as floats."""
    return None if np.isnan(value) else int(value) if value == int(value) else float(value)


def _escapes_by_source(batch: Batch) -> list[dict[str, Any]]:
    edges = batch.edges.sort_values("source", kind="stable")
    source, target = (edges[end].to_numpy(np.int64) for end in ("source", "target"))
    level = batch.optima.level.to_numpy(np.int64)
    targets, weights = target.tolist(), edges.weight.tolist()
    kinds = np.sign(level[target] - level[source]).tolist()
    sources, starts = np.unique(source, return_index=True)
    parts = map(slice, starts, [*starts[1:], len(source)])
    return [
        {"source": each, "targets": targets[part], "weights": weights[part], "kinds": kinds[part]}
        for each, part in zip(sources.tolist(), parts, strict=False)
    ]
