"""Storing another tool's LON as a study."""

from lonscope import loader
from lonscope.database import connect
from lonscope.database.record import FINISHED
from lonscope.model import LON
from lonscope.runtime.parallel import Workers
from lonscope.samplers.batches import split
from lonscope.workflow import describe, resume
from lonscope.workflow.analyse import analyse


def store_lon(lon: LON, name: str | None, title: str) -> str:
    """Store an imported LON as a study, and return its name."""
    properties, graph = describe.of_import(lon), connect()
    graph.require_gds()
    opened = resume.open_study(graph, name, title, lambda old: resume.compare(old, properties))
    with opened as (writer, record), Workers() as workers:
        if record is None:
            writer.create(properties | describe.provenance(graph))
        elif record.status == FINISHED:
            return writer.study
        else:
            writer.reopen()
        for batch in split(lon):
            loader.write_batch(writer, batch, lon.features)
        analyse(writer, None, workers, FINISHED)
        return writer.study
