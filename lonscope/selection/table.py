"""A table's features in the order in which the method takes them."""

from collections.abc import Iterable

from lonscope.dataset import Dataset
from lonscope.model import to_bits, to_columns, to_subset

#: Features, by their numbers in a ``Table``.
Subset = frozenset[int]
EMPTY: Subset = frozenset()


class Table:
    """Numbers the features by their content, so that no result depends on the order of columns."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.width = dataset, len(dataset.features)
        #: Each feature's column in the dataset.
        self.columns = dataset.column_order
        self._features = {column: feature for feature, column in enumerate(self.columns)}
        self._by_name = {name: self._features[j] for j, name in enumerate(dataset.features)}
        self.everything: Subset = frozenset(range(self.width))

    def named(self, names: Iterable[str]) -> Subset:
        return frozenset(map(self._by_name.__getitem__, names))

    def names(self, subset: Iterable[int]) -> list[str]:
        """The features' names, in the order of the dataset's columns."""
        return [self.dataset.features[j] for j in sorted(map(self.columns.__getitem__, subset))]

    def in_order(self, features: Iterable[int]) -> list[str]:
        """Their names, in the order that they come in."""
        return [self.dataset.features[self.columns[feature]] for feature in features]

    def subset(self, number: int) -> Subset:
        """The subset that an objective or a sampler writes as this number."""
        return frozenset(map(self._features.__getitem__, to_columns(number, self.width)))

    def number(self, subset: Iterable[int]) -> int:
        return to_subset(map(self.columns.__getitem__, subset), self.width)

    def bits(self, subset: Iterable[int]) -> str:
        return to_bits(self.number(subset), self.width)
