"""Storing another tool's LON as a study."""

from lonscope.contents import Contents
from lonscope.model import LON
from lonscope.queries import pull
from lonscope.record import FINISHED
from lonscope.runtime.parallel import Workers
from lonscope.samplers.batches import split
from lonscope.workflow import analyse, describe, resume, storing


def store_lon(lon: LON, name: str | None, title: str) -> Contents:
    properties, graph = describe.of_import(lon), storing.reach()
    opened = resume.open_study(graph, name, title, lambda old: resume.compare(old, properties))
    with opened as (writer, record), Workers() as workers:
        if record is None:
            writer.create(properties | describe.provenance() | describe.versions(graph))
        elif record.status != FINISHED:
            writer.reopen()
        if record is None or record.status != FINISHED:
            storing.write_batches(writer, split(lon), lon.features)
            analyse.first(writer, None, workers, FINISHED)
        return pull.contents(graph, writer.study)
