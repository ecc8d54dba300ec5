"""What enters the graph: studies, their batches and their findings."""

from lonscope.loader.analyses import write_asked, write_baselines, write_findings, write_tables
from lonscope.loader.optima import write_batch
from lonscope.loader.writer import StudyBusy, Writer, claim

__all__ = [
    "StudyBusy",
    "Writer",
    "claim",
    "write_asked",
    "write_baselines",
    "write_batch",
    "write_findings",
    "write_tables",
]
