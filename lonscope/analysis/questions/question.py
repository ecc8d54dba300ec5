"""A condition on subsets, checked against the study that it is put to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lonscope.errors import InputError
from lonscope.runtime.counting import counted
from lonscope.spelling import command, option
from lonscope.tables.names import find_all
from lonscope.wording.words import listed


@dataclass(frozen=True)
class Question:
    #: Names as the table spells and orders them.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    size: int | None = None

    @classmethod
    def of(cls, features: Sequence[str], include: Any, exclude: Any, size: Any) -> "Question":
        if size is not None and not (isinstance(size, int | np.integer) and size > 0):
            raise InputError(f"{option('size')} must be a whole number, 1 or more, not {size!r}.")
        wanted, unwanted = (
            find_all(include, features, option("include")),
            find_all(exclude, features, option("exclude")),
        )
        if both := [repr(name) for name in wanted if name in unwanted]:
            raise InputError(f"You both include and exclude {listed(both)}. Choose one of the two.")
        left = len(features) - len(unwanted)
        if not left:
            raise InputError(f"{option('exclude')} names every feature. Leave at least one.")
        if size is not None and size > left:
            raise InputError(
                f"{option('size')} is {size}, but there are only {left:,} features to choose from."
            )
        return cls(wanted, unwanted, None if size is None else int(size))

    def check(self, keep: Collection[str], max_features: int | None) -> None:
        """Refuse what the study's own ``keep`` and ``max_features`` rule out."""
        if kept := [repr(name) for name in self.exclude if name in keep]:
            raise InputError(
                f"The study was made to keep {listed(kept)}, so all its subsets have that. "
                f"Make a study without that, or score one subset with {command('assess')}."
            )
        held = len({*self.include, *keep})
        if self.size is not None and self.size < held:
            cause = " with those that the study keeps" * (held > len(self.include))
            raise InputError(
                f"{option('size')} is {self.size}, but {held:,} features must be in it{cause}. "
                f"Raise {option('size')}, or include fewer."
            )
        if max_features is not None and (least := self.size or held) > max_features:
            raise InputError(
                f"This asks for {least:,} features, and the study's {option('max_features')} is "
                f"{max_features}. Ask for fewer, or make a study with more."
            )

    def admits(self, names: Collection[str]) -> bool:
        is_sized = self.size in (None, len(names))
        return is_sized and set(names) >= set(self.include) and set(names).isdisjoint(self.exclude)

    def __str__(self) -> str:
        """Two questions have the same words only if they are the same."""
        lists = {"with": self.include, "without": self.exclude}
        parts = [f"{word} {', '.join(map(repr, names))}" for word, names in lists.items() if names]
        sizes = [counted(self.size, "feature")] if self.size else []
        return "; ".join([*sizes, *parts]) or "any features"
