"""What a ``:Study`` node says of its study, or will say once it is stored.

Version 2 adds the priced landscape, and the verdict ``undecided`` with every verdict's reason.
Version 3 adds the verdict ``optional`` and an interval for every figure. Its priced landscape is
that of the sketch, and its additive model grows its terms for the whole table. It holds the fitted
model, and its warnings, notes and reasons are notices in place of sentences.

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
from lonscope.settings import Settings

SCHEMA_VERSION = 3
METRICS = tuple(Metrics.__annotations__)

FINISHED = "finished"
UNFINISHED = "unfinished"
TIME_LIMITED = "time_limited"
DELETING = "deleting"
STATUS_NOTES = {
    UNFINISHED: "is unfinished. The command that began it goes on where it stopped.",
    TIME_LIMITED: "is incomplete, as its time limit ended the search.",
    DELETING: "is partly deleted. Deleting it again removes the rest.",
}
_OF_COUNTS = ("neg_mean_poisson_deviance", "d2_poisson")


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
    def space(self) -> str | None:
        """The space of configurations as JSON; None for subsets."""
        return self.properties.get("space")

    @property
    def is_of_trials(self) -> bool:
        """Whether it maps a table of evaluated configurations."""
        return "trials" in self.document("data")

    @property
    def metrics(self) -> Metrics | None:
        return cast(Metrics, self.metric_values()) if self.is_analysed else None

    def metric_values(self) -> dict[str, Any]:
        """Each metric by name; all None until the study is analysed."""
        return {name: self.properties.get(name) if self.is_analysed else None for name in METRICS}

    def document(self, name: str) -> dict[str, Any]:
        """A property that holds a JSON object, as Neo4j stores no nested values."""
        return json.loads(self.properties.get(name) or "{}")

    @property
    def data(self) -> dict[str, Any]:
        """The table's ``Dataset.summary``. Before version 3, only the metric told of counts."""
        is_counts = not self.is_current and self.document("config").get("metric") in _OF_COUNTS
        return self.document("data") | ({"task": "counts"} if is_counts else {})

    @property
    def error_rate(self) -> float:
        return self.document("analysis").get("error_rate", Settings.error_rate)

    def has_same(self, settings: str, other: "Record") -> bool:
        """A setting that an earlier release did not store counts as one that was not given."""

        def given(study: Record) -> dict[str, Any]:
            stored = study.document(settings) | {"pooled": None}  # a correction, and no setting
            return {key: value for key, value in stored.items() if value is not None}

        return given(self) == given(other)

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
