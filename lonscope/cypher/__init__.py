"""Every Cypher statement, one to a file.

A file begins with comments that say what it does. A line ``// :param name => value`` gives a
parameter's default, in a form that is both Cypher and JSON but for its single quotes. A line
``// :empty …`` says why there are no rows, if there are none.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent


@dataclass(frozen=True)
class LibraryQuery:
    name: str
    description: str
    #: Each parameter's default, as Cypher.
    parameters: dict[str, str]
    #: Why it gave no rows; None if it always gives some.
    if_empty: str | None


@cache
def text(name: str) -> str:
    return (_ROOT / f"{name}.cypher").read_text(encoding="utf-8")


def body(name: str) -> str:
    """A statement without its opening comments."""
    return re.sub(r"\A(//.*\n)+", "", text(name)).strip()


def names(folder: str) -> list[str]:
    return sorted(file.stem for file in (_ROOT / folder).glob("*.cypher"))


def described(name: str) -> LibraryQuery:
    """What a statement's opening comments say of it."""
    description = " ".join(re.findall(r"^// (?!:)(.*)", text(name), re.MULTILINE))
    parameters = dict(re.findall(r"^// :param (\w+) => (.*)", text(name), re.MULTILINE))
    empty = re.search(r"^// :empty (.*)", text(name), re.MULTILINE)
    return LibraryQuery(name.partition("/")[2], description, parameters, empty and empty[1])


def columns(name: str) -> list[str]:
    """The names of what a statement returns."""
    returned = re.split(r"^RETURN ", body(name), flags=re.MULTILINE)[-1]
    while (flat := re.sub(r"[(\[{][^()\[\]{}]*[)\]}]", "", returned)) != returned:
        returned = flat
    return [item.split()[-1] for item in re.split(r"ORDER BY|LIMIT", returned)[0].split(",")]


@cache
def library() -> dict[str, LibraryQuery]:
    """The queries in ``explore/``, by name."""
    return {name: described(f"explore/{name}") for name in names("explore")}
