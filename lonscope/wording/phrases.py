"""The parts of sentences that name one answer's features and figures."""

import math
from collections.abc import Iterable

from lonscope.selection.answer import Answer
from lonscope.selection.scoring import Estimate
from lonscope.selection.table import Subset
from lonscope.wording import words


class Phrases:
    def __init__(self, answer: Answer) -> None:
        self.answer, self._scale = answer, answer.standard.best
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

    def number(self, value: float) -> str:
        return words.number(value, self._scale)

    def interval(self, estimate: Estimate) -> str:
        """With a space before it; nothing where there is none."""
        if math.isnan(estimate.low):
            return ""
        return f" ({self.number(estimate.low)} to {self.number(estimate.high)})"

    def figure(self, estimate: Estimate) -> str:
        return self.number(estimate.value) + self.interval(estimate)

    def scored(self, subset: Subset) -> str:
        """A subset's score, with its difference from the recommended subset's."""
        score, difference = self.answer.scores.score(subset), self.answer.difference(subset)
        return f"scores {self.number(score)}, a difference of {self.figure(difference)}"
