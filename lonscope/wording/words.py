"""Names and numbers as the answer's sentences have them."""

import math
from collections.abc import Sequence

from lonscope.model import LON

_MOST_NAMES = 12
GAPS_ONLY = "only whether its cell is missing"


def listed(words: Sequence[str], last: str = "and", most: int = _MOST_NAMES) -> str:
    """Words as a list in a sentence, such as "a, b and c"."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return words[0] if words else "no feature"
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def number(value: float, beside: float | None = None) -> str:
    """A number without an exponent, with the decimals that give ``beside`` three digits."""
    size = abs(value if beside is None else beside)
    # A score near 0 or 1 is written like those between.
    is_usual = not (1 < size < math.inf or 0 < size < 1e-3)
    decimals = 3 if is_usual else max(3 - math.ceil(math.log10(size)), 0)
    return f"{value:z,.{decimals}f}"


def in_periods(helps: Sequence[int], fails: Sequence[int], count: int) -> str:
    """What a feature does that helps in some of so many periods, and not in others."""

    def periods(numbers: Sequence[int]) -> str:
        return f"{'periods' if numbers[1:] else 'period'} {listed(list(map(str, numbers)))}"

    return (
        f"helps in only part of the period: in {periods(helps)} of the {count} that were "
        f"predicted, but not in {periods(fails)}"
    )


def own_words(text: str, lon: LON) -> str:
    """A sentence of ours about subsets and features, for a LON that may be of configurations."""
    return (
        text.replace("subset", "configuration").replace("feature", "value") if lon.space else text
    )
