"""Writing 1,000,000 edges, beside a bare UNWIND … CREATE loop into the same server."""

from benchmarks import timing
from benchmarks.scratch import random_lon, scratch_server
from lonscope import loader
from lonscope.database import Database
from lonscope.model import LON
from lonscope.samplers.batches import split

KEY = "CREATE CONSTRAINT IF NOT EXISTS FOR (n:Bare) REQUIRE (n.study, n.bits) IS UNIQUE"
NODES = "UNWIND $bits AS bits CREATE (:Bare {study: $study, bits: bits})"
EDGES = """
UNWIND $rows AS row
MATCH (a:Bare {study: $study, bits: row.source})
UNWIND row.escapes AS escape
MATCH (b:Bare {study: $study, bits: escape[0]})
CREATE (a)-[:ESCAPES_TO {weight: escape[1], kind: escape[2]}]->(b)
"""
ESCAPES_EACH = 50


def ours(database: Database, study: str, lon: LON) -> None:
    with loader.claim(database, study) as writer:
        writer.create({"features": list(lon.features)})
        for batch in split(lon):
            loader.write_batch(writer, batch, lon.features)


def bare(database: Database, study: str, lon: LON) -> None:
    """20,000 edges a transaction, grouped by source, which is its fastest form."""
    escapes = lon.edges[["target", "weight", "kind"]].to_numpy().reshape(-1, ESCAPES_EACH, 3)
    rows = [
        {"source": source, "escapes": each}
        for source, each in zip(lon.optima.bits, escapes.tolist(), strict=True)
    ]
    step = 20_000 // ESCAPES_EACH
    with database.session(write=True) as session:
        session.run(KEY).consume()
        session.run(NODES, study=study, bits=lon.optima.bits.tolist()).consume()
        for start in range(0, len(rows), step):
            session.run(EDGES, study=study, rows=rows[start : start + step]).consume()


def main() -> None:
    small, large = random_lon(2_000, ESCAPES_EACH), random_lon(20_000, ESCAPES_EACH)
    with scratch_server() as database:
        ours(database, "warm-up", small)
        bare(database, "bare warm-up", small)
        theirs = timing.seconds(lambda: bare(database, "bare", large), repeats=1)
        mine = timing.seconds(lambda: ours(database, "ours", large), repeats=1)
    timing.compare("Writing 1,000,000 edges", mine, "a bare `UNWIND … CREATE` loop", theirs)


if __name__ == "__main__":
    main()
