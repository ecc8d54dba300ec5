"""The parts of sentences that name one answer's features and figures."""

import math
from collections.abc import Iterable

from lonscope.selection.answer import Answer
from lonscope.selection.scoring import Estimate
from lonscope.selection.table import Subset
from lonscope.wording import words


class Phrases:
    def __init__(self, answer: Answer) -> None:
        self.answer, self._scales = answer, answer.criterion.best
        #: The targets' names, if there are several.
        self.targets = [each.target for each in answer.table.dataset.several]
        self.the_target = "a target" if self.targets else "the target"
        objective = answer.selection.objective
        #: The user's model, and the one that searches in its place.
        self.user_model = objective.describe()["model"].rpartition(":")[2]
        self.own_model = (
            "the linear model" if objective.abilities.is_linear else "the additive model"
        )
        self.level = f"{100 * (1 - answer.scores.error_rate):g}%"

    def names(self, subset: Iterable[int], most: int = 12) -> str:
        return words.listed(self.answer.table.names(subset), most=most)

    def option(self, subset: Subset) -> str:
        """Features that are taken together: "a", "a with b", or "a with b and c"."""
        first, *rest = self.answer.table.names(subset)
        return f"{first} with {words.listed(rest, most=len(rest))}" if rest else first

    def change(self, other: Subset) -> str:
        """How a subset differs from the recommended one."""
        parts = {"with": other - self.answer.subset, "without": self.answer.subset - other}
        return " but ".join(f"{word} {self.names(part, 5)}" for word, part in parts.items() if part)

    def number(self, value: float, target: int | None = None) -> str:
        """A number, with the decimals that suit one target's scores or their mean."""
        return words.number(value, self._scales.mean() if target is None else self._scales[target])

    def interval(self, estimate: Estimate, target: int | None = None) -> str:
        """The interval in brackets, after a space; empty if there is none."""
        if math.isnan(estimate.low):
            return ""
        return f" ({self.number(estimate.low, target)} to {self.number(estimate.high, target)})"

    def figure(self, estimate: Estimate, target: int | None = None) -> str:
        return self.number(estimate.value, target) + self.interval(estimate, target)

    def for_target(self, target: int) -> str:
        """The words " for TARGET"; empty if the study has only one."""
        return f" for {self.targets[target]}" if self.targets else ""

    def scored(self, subset: Subset, target: int | None = None) -> str:
        """A subset's score, with its difference from the recommended subset's.

        By default it is that of the target which fares worst.
        """
        answer = self.answer
        target = int(answer.listing.margins(subset).argmin()) if target is None else target
        score = self.number(answer.scores.each(subset)[target], target) + self.for_target(target)
        difference = self.figure(answer.difference(subset, target), target)
        return f"scores {score}, a difference of {difference}"
