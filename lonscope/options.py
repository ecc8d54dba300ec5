"""What is declared of an option. Its flag, its documentation and its check all follow from that."""

import math
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import MISSING, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple

from lonscope.errors import InputError, suggest
from lonscope.spelling import option


class Values(NamedTuple):
    """The values that an option takes. Without a ``metavar`` it is on or off."""

    metavar: str | None
    #: Reads the command line's text, and gives a checked value its plain type.
    type: Callable[[Any], Any] | None = None
    holds: Callable[[Any], bool] | None = None
    #: What ``holds`` asks for, to follow "must be".
    wanted: str = ""
    choices: tuple[str, ...] = ()
    #: Whether its flag may be given several times.
    is_repeated: bool = False
    #: What the flag means if no value follows it.
    bare: float | None = None


SWITCH, COLUMN, COLUMNS = Values(None), Values("COL"), Values("COL", is_repeated=True)


def one_of(*choices: str) -> Values:
    return Values("|".join(choices), choices=choices)


def whole(least: int, below: float = math.inf, metavar: str = "N") -> Values:
    span = f"{least} or more" if below == math.inf else f"from {least} to {below - 1:,}"

    def holds(value: Any) -> bool:
        return isinstance(value, Integral) and least <= int(value) < below

    return Values(metavar, int, holds, f"a whole number, {span}")


def number(metavar: str, least: float, below: float, wanted: str) -> Values:
    def holds(value: Any) -> bool:
        return isinstance(value, Real) and least <= float(value) < below

    return Values(metavar, float, holds, wanted)


class Option(NamedTuple):
    name: str
    default: Any
    #: Its heading in the command line's help.
    group: str
    values: Values
    help: str
    #: What Python takes besides, which a command line cannot pass.
    in_python: str

    @property
    def description(self) -> str:
        """The help, with the default where that is a value to show."""
        is_shown = self.values.metavar and self.default and self.default not in ("auto", "default")
        return self.help + f" The default is {self.default}." * bool(is_shown)

    def checked(self, value: Any) -> Any:
        values = self.values
        if value is None:
            return None
        if values.choices and values.is_repeated:
            value = tuple(value) if isinstance(value, list | tuple | set) else (value,)
        for each in value if values.choices and values.is_repeated else [value]:
            if values.choices and each not in values.choices:
                hint = suggest(str(each), values.choices)
                raise InputError(f"{option(self.name)} cannot be {each!r}. {hint}")
        if values.holds is None or values.type is None:
            return value
        if not values.holds(value):
            raise InputError(f"{option(self.name)} must be {values.wanted}, not {value!r}.")
        return values.type(value)

    def documented(self) -> str:
        """Its entry among a docstring's parameters."""
        choices = ", ".join(f'``"{each}"``' for each in self.values.choices)
        parts = [
            self.description,
            choices and f"{'Any' if self.values.is_repeated else 'One'} of {choices}.",
            self.in_python,
        ]
        text = textwrap.fill(" ".join(filter(None, parts)), 92)
        return f"{self.name}\n{textwrap.indent(text, '    ')}"


def declared(default: Any, group: str, values: Values, help: str, in_python: str = "") -> Any:
    """A dataclass's field that is an option."""
    metadata = {"option": (group, values, help, in_python)}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def options_of(*classes: Any) -> Iterator[Option]:
    for entry in (entry for each in classes for entry in fields(each) if entry.metadata):
        default = None if entry.default is MISSING else entry.default
        yield Option(entry.name, default, *entry.metadata["option"])


def check(instance: Any) -> None:
    """Refuse a dataclass's bad values, and give the others their plain types."""
    for each in options_of(instance):
        object.__setattr__(instance, each.name, each.checked(getattr(instance, each.name)))
