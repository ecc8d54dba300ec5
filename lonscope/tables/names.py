"""Column names: tidying them, telling them apart, and finding the one that a user means."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from lonscope.errors import InputError, suggest
from lonscope.notices import Notice
from lonscope.tables.messages import few
from lonscope.wording import reading

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\x1a\u200b\ufeff]")
#: Our name for a column that has none, and the one that pandas gives it.
UNNAMED = re.compile(r"Unnamed: \d+")


def tidy(text: str) -> str:
    """Text without what cannot be seen: stray spaces, padding and separate accents."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def spell(cell: object) -> str:
    """A cell as tidy text. A spreadsheet holds the name or label 3 as 3.0."""
    return tidy(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))


def fold(text: object) -> str:
    """What two spellings of one name or label have in common."""
    return unicodedata.normalize("NFKC", tidy(str(text))).casefold()


def find(name: object, names: Collection[str], role: str) -> str:
    """The column that ``name`` means: the very name, or else the only one spelt nearly so."""
    if str(name) in names:
        return str(name)
    near = [known for known in names if fold(known) == fold(name)]
    if len(near) == 1:
        return near[0]
    raise InputError(
        f"There is no column {str(name)!r} for {role}. {suggest(str(name), near or list(names))}"
    )


def find_all(wanted: object, names: Sequence[str], role: str) -> tuple[str, ...]:
    """The columns that a list or a single name means, in their order. ``a,b`` may be two names."""
    is_list = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    found = set()
    for name in wanted if is_list else [wanted] * (wanted is not None):  # type: ignore[attr-defined]
        is_one = "," not in str(name) or fold(name) in map(fold, names)
        found |= {find(part, names, role) for part in ([name] if is_one else str(name).split(","))}
    return tuple(name for name in names if name in found)


def distinct(names: Sequence[str], warnings: list[Notice]) -> list[str]:
    """The names, with one made up for each column that has none or repeats another's."""
    reserved, renamed = set(names), []
    used: dict[str, int] = {}
    for position, name in enumerate(names):
        unique, copy = name or f"Unnamed: {position}", 1
        stem = unique
        while unique in used or (unique != name and unique in reserved):
            copy += 1
            unique = f"{stem} ({copy})"
        if name and unique != name:
            renamed.append(f"column {position + 1} is now {unique!r}")
        used[unique] = position
    if renamed:
        warnings.append(reading.shared_names(few(renamed)))
    return list(used)
