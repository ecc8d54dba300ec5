"""What every sampler offers to the workflow and to the report."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Set
from pathlib import Path

from lonscope.errors import InputError
from lonscope.fitness.objective import Objective
from lonscope.model import Batch
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings
from lonscope.spelling import option


class Sampler(ABC):
    """One way to map a landscape. It holds no state."""

    #: How a report says that the network was made.
    description: str
    #: The names of the settings that decide its network, beside those that decide every one.
    decided_by: tuple[str, ...]
    #: Those of ``settings.VARIANTS`` that it has.
    variants: tuple[str, ...] = ()
    #: Whether it scores every subset, so that no optimum is missed.
    is_exact = False
    #: Whether it makes ``settings.runs`` runs, a batch each. A time limit can then end it early,
    #: and more runs extend it.
    has_runs = False

    @abstractmethod
    def plan(self, objective: Objective, settings: Settings) -> Settings:
        """Refuse what it cannot do and fill in its defaults. Planning twice changes nothing."""

    @abstractmethod
    def sample(
        self,
        objective: Objective,
        settings: Settings,
        workers: Workers,
        done: Set[int],
        store: Path | None,
    ) -> Generator[Batch, None, None]:
        """As ``samplers.sample``, for settings that are planned."""


def nothing_scored() -> InputError:
    return InputError(
        "Every subset that was tried failed to score or scored NaN, so there is no optimum. "
        f"Check {option('model')}, {option('model_params')} and {option('metric')}, or the "
        "objective function, on one subset."
    )
