"""A warning, a note or a reason, as data. It becomes a sentence only when it is read.

A function in ``wording/`` words each kind. Its name and its parameters are stored with a study, so
they belong to the stored format. Only a parameter ``quoted`` may hold the content of cells. That is
shown on the terminal and never stored, so the sentence must stand without it.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

from lonscope.runtime.plain import plain

Facts = ParamSpec("Facts")

#: By kind, the function that words it.
WORDINGS: dict[str, Callable[..., str]] = {}


@dataclass(frozen=True)
class Notice:
    kind: str
    #: Plain values, by name.
    facts: dict[str, Any]

    def is_a(self, kind: Callable[..., "Notice"]) -> bool:
        return self.kind == kind.__name__

    def unquoted(self) -> "Notice":
        """A copy without what it quotes from the table, which may be stored and passed on."""
        facts = {name: fact for name, fact in self.facts.items() if name != "quoted"}
        return Notice(self.kind, facts)

    def __str__(self) -> str:
        """The sentence, which names options as its reader writes them."""
        return WORDINGS[self.kind](**self.facts)


#: Releases 1 and 2 stored the sentence itself.
Message = Notice | str


def notice(words: Callable[Facts, str]) -> Callable[Facts, Notice]:
    """Turn a function from facts to a sentence into one from the same facts to a ``Notice``."""
    WORDINGS[words.__name__], signature = words, inspect.signature(words)

    @wraps(words)
    def noticed(*facts: Facts.args, **named: Facts.kwargs) -> Notice:
        return Notice(words.__name__, plain(signature.bind(*facts, **named).arguments))

    return noticed
