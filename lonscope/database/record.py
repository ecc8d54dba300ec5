"""What a ``:Study`` node says of its study: the stored format.

Version 2 adds the priced landscape, and the verdict ``undecided`` with every verdict's reason.
Version 3 adds the verdict ``optional`` and an interval for every figure. Its priced landscape is
that of the sketch, and its additive model grows its terms for the whole table.

Each version is that of the release with its number. An older study is migrated as it is read, and
stays as it is in the database until it is extended or analysed again.
"""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, cast

from lonscope.errors import InputError
from lonscope.findings import PRICED, RAW
from lonscope.model import Metrics
from lonscope.runtime import progress

SCHEMA_VERSION = 3
METRICS = tuple(Metrics.__annotations__)

FINISHED = "finished"
UNFINISHED = "unfinished"
TIME_LIMITED = "time_limited"
DELETING = "deleting"
STATUS_NOTES = {
    UNFINISHED: "is unfinished. The command that began it goes on where it stopped.",
    TIME_LIMITED: "is incomplete, as its time limit ended the search.",
    DELETING: "is partly deleted. 'lonscope delete' removes the rest.",
}


@dataclass(frozen=True)
class Record:
    properties: dict[str, Any]

    @property
    def name(self) -> str:
        return self.properties["study"]

    @property
    def key(self) -> str:
        """Safe as a file name, and different for a later study of the same name."""
        return hashlib.sha256(f"{self.name} {self.properties['created']}".encode()).hexdigest()[:20]

    @property
    def status(self) -> str:
        return self.properties["status"]

    @property
    def landscape(self) -> str:
        return self.properties.get("landscape", RAW)

    @property
    def edition(self) -> int:
        """Of the rules by which its table is read."""
        return self.properties.get("edition", 1)

    @property
    def is_analysed(self) -> bool:
        return self.status in (FINISHED, TIME_LIMITED)

    @property
    def version(self) -> int:
        return self.properties.get("schema_version", 1)

    @property
    def is_readable(self) -> bool:
        return self.version <= SCHEMA_VERSION

    @property
    def is_current(self) -> bool:
        return self.version == SCHEMA_VERSION

    @property
    def has_former_model(self) -> bool:
        """Whether its scores are of an additive or a Cox model that was fitted otherwise then."""
        return not self.is_current and self.document("config").get("model") in ("additive", "cox")

    @property
    def has_former_fitness(self) -> bool:
        """Whether this release would give its subsets another fitness."""
        return self.has_former_model or (not self.is_current and self.landscape == PRICED)

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self.properties["features"])

    @property
    def metrics(self) -> Metrics | None:
        return cast(Metrics, self.metric_values()) if self.is_analysed else None

    def metric_values(self) -> dict[str, Any]:
        """Each metric by name; all None until the study is analysed."""
        return {name: self.properties.get(name) if self.is_analysed else None for name in METRICS}

    def document(self, name: str) -> dict[str, Any]:
        """A property that holds a JSON object, as Neo4j stores no nested values."""
        return json.loads(self.properties.get(name) or "{}")

    def warn_unless_finished(self) -> None:
        if self.status != FINISHED:
            progress.say(f"Warning: the study {self.name!r} {STATUS_NOTES[self.status]}")

    def require_readable(self) -> None:
        if not self.is_readable:
            raise InputError(
                f"The study {self.name!r} has schema version {self.version}, "
                f"and this lonscope knows versions up to {SCHEMA_VERSION}. Nothing was changed. "
                "Upgrade lonscope to use it."
            )
