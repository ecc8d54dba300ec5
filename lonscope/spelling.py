"""How a message names an option or a command: as the one who reads it would write it.

The library's own spelling is that of ``lonscope.select``. The command line and ``LONSelector``
each have another, which holds inside ``spelled``.
"""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_CALLS = {
    "assess": "study.assess()",
    "delete": "lonscope.load({study!r}).delete()",
    "save": "study.save()",
    "rescue": "error.study.save()",
}
#: The command line's options for what Python passes by position, or under any name.
_PHRASES = {"out": "path", "parameters": "each as a keyword argument"}
_UNLIKE_THEIR_NAMES = {
    "model_params": "--model-param",
    "parameters": "--study NAME or --param NAME=VALUE",
}
_COMMANDS = dict.fromkeys(["save", "rescue"], "save FOLDER/study.json")


class Spelling:
    def option(self, name: str, value: Any) -> str:
        value = value.item() if hasattr(value, "item") else value  # NumPy's repr names its type
        return _PHRASES.get(name) or f"{name}={'' if value is None else repr(value)}"

    def command(self, name: str, study: str | None) -> str:
        return _CALLS.get(name, f"lonscope.{name}()").format(study=study)


def flag(name: str, value: Any = None) -> str:
    """An option's flag. With ``value`` False, it is the ``--no-`` form."""
    return _UNLIKE_THEIR_NAMES.get(name) or f"--{'no-' * (value is False)}{name.replace('_', '-')}"


class Flags(Spelling):
    """Ready to be pasted into a shell."""

    def option(self, name: str, value: Any) -> str:
        if value is None or isinstance(value, bool):
            return flag(name, value)
        if isinstance(value, Mapping):
            return " ".join(self.option(name, f"{key}={each}") for key, each in value.items())
        text = str(value)
        return f"{flag(name)}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"

    def command(self, name: str, study: str | None) -> str:
        name = _COMMANDS.get(name, name)
        return f"lonscope {name} {shlex.quote(study)}" if study else f"'lonscope {name}'"


_current = ContextVar("spelling", default=Spelling())  # noqa: B039


def current() -> Spelling:
    return _current.get()


@contextmanager
def spelled(spelling: Spelling) -> Iterator[None]:
    token = _current.set(spelling)
    try:
        yield
    finally:
        _current.reset(token)


def option(name: str, value: Any = None) -> str:
    """An option, by its Python name, with a value if one is given, such as ``cv=3``."""
    return current().option(name, value)


def command(name: str, study: str | None = None) -> str:
    """A command, with the study that it is for if that must be named."""
    return current().command(name, study)
