"""Feature names that fit on a plot, and can still be told apart."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

_INCHES_A_LETTER = 0.07
_WORDS = re.compile(r"[^\W_]*[\W_]*")


@lru_cache(maxsize=4)
def short_names(features: tuple[str, ...], most: int = 26) -> dict[str, str]:
    """A distinct label for each feature, about ``most`` letters wide at the most.

    Long names lose their middle. Those that then look alike lose the words that they share
    instead, and if even that fails they get the number of their column.
    """
    texts = {name: "".join(c if c.isprintable() else " " for c in name) for name in features}
    alike = defaultdict(list)
    for name, text in texts.items():
        alike[_cut(text, most)].append(name)
    labels = {}
    for group in alike.values():
        shared = set.intersection(*(set(_WORDS.findall(texts[name])) for name in group))
        for name in group:
            crowded = len(group) > 1 and _width(texts[name]) > most
            labels[name] = _cut(_without(shared, texts[name]) if crowded else texts[name], most)
    uses = Counter(labels.values())
    return {
        name: labels[name] if uses[labels[name]] == 1 else f"{_cut(labels[name], most - 5)} #{n}"
        for n, name in enumerate(features, 1)
    }


def room_for(labels: Iterable[str]) -> float:
    """The inches that a column of labels takes, with its margin."""
    return 0.3 + _INCHES_A_LETTER * max(map(_width, labels))


def _without(shared: set[str], text: str) -> str:
    first, *words = filter(None, _WORDS.findall(text))
    kept = ["…" if word in shared else word for word in words[:-1]]
    return re.sub("…+", "…", "".join([first, *kept, *words[-1:]]))


def _cut(text: str, most: int) -> str:
    if _width(text) <= most:
        return text
    half = int(len(text) * (most - 1) / _width(text) / 2)
    return f"{text[:half]}…{text[-half:]}"


def _width(text: str) -> float:
    """Roughly how many average letters wide a text is."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" or letter == "…" for letter in text)
    return len(text) + 0.8 * wide + 0.3 * sum(map(str.isupper, text))
