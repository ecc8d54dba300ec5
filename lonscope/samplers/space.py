"""The subsets that ``keep`` and ``max_features`` allow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lonscope.errors import InputError, suggest
from lonscope.model import feature_names, to_bits, to_subset
from lonscope.settings import Settings
from lonscope.spelling import option


@dataclass(frozen=True)
class Space:
    """The subsets that hold all of ``keep`` and have at most ``max_features`` features."""

    n_features: int
    #: The kept features, as a subset.
    keep: int
    #: Counts the kept features too, and is ``n_features`` when there is no cap.
    max_features: int

    @classmethod
    def of(cls, features: Sequence[str], settings: Settings) -> "Space":
        n_features = len(features)
        keep = to_subset((_position(name, features) for name in settings.keep), n_features)
        max_features = min(settings.max_features or n_features, n_features)
        if keep.bit_count() > max_features:
            raise InputError(
                f"{option('keep')} names {keep.bit_count()} features, but "
                f"{option('max_features')} is {max_features}. Kept features count: keep fewer, or "
                f"raise {option('max_features')}."
            )
        return cls(n_features, keep, max_features)

    def kept_names(self, features: Sequence[str]) -> tuple[str, ...]:
        """The kept features, spelt and ordered as in the table."""
        return tuple(feature_names(to_bits(self.keep, self.n_features), features))

    def allows(self, subset: int) -> bool:
        return subset & self.keep == self.keep and subset.bit_count() <= self.max_features

    @cached_property
    def free(self) -> tuple[int, ...]:
        """Each feature that is not kept, as a subset of one, from the last column to the first."""
        return tuple(1 << bit for bit in range(self.n_features) if not self.keep >> bit & 1)

    @property
    def room(self) -> int:
        """How many free features a subset can hold."""
        return self.max_features - self.keep.bit_count()

    @property
    def is_capped(self) -> bool:
        return self.max_features < self.n_features

    @cached_property
    def count(self) -> int:
        """How many subsets there are."""
        if not self.is_capped:
            return 2 ** len(self.free)
        return sum(math.comb(len(self.free), size) for size in range(self.room + 1))


def _position(name: str, features: Sequence[str]) -> int:
    """The feature of this name, or else the only one that differs in case or spacing."""
    if name in features:
        return features.index(name)
    near = [column for column, feature in enumerate(features) if _plain(feature) == _plain(name)]
    if len(near) == 1:
        return near[0]
    if near:
        names = " and ".join(repr(features[column]) for column in near)
        raise InputError(f"{option('keep', name)} fits {names}. Spell it exactly.")
    raise InputError(
        f"{option('keep', name)} is not one of the features. {suggest(name, features)}"
    )


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())
