"""Terms: the blocks of columns that a model is made of."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

Kind = Literal["line", "levels", "cosines", "pair"]
#: A term's kind and features.
Key = tuple[Kind, tuple[int, ...]]


class Term(NamedTuple):
    kind: Kind
    #: Two for a pair, else one. A subset has the term if it holds them all.
    features: tuple[int, ...]
    #: How many of the first columns of its kind it has.
    width: int = 1
    #: The prior standard deviation of its weights.
    scale: float = 1.0
    #: Minus its log prior odds: what it costs, in nats, to have looked for it.
    penalty: float = 0.0


def in_order(terms: Iterable[Term]) -> list[Term]:
    """Sort the terms: each feature's own together, and then the pairs."""
    return sorted(sorted(terms, key=attrgetter("features")), key=lambda term: term.kind == "pair")


def renumbered(terms: Sequence[Term], positions: dict[int, int]) -> tuple[Term, ...]:
    """The terms whose features all have a position, with those in the place of their numbers."""
    return tuple(
        term._replace(features=tuple(positions[each] for each in term.features))
        for term in terms
        if all(each in positions for each in term.features)
    )
