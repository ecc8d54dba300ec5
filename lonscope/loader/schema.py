"""The indexes that writing needs, and the key by which an optimum of any width is indexed."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b

from lonscope.database import Database
from lonscope.errors import DatabaseError

_INDEXES = ("lonscope_digest", "lonscope_batch", "lonscope_feature", "lonscope_study")
#: An index key holds about 8,160 bytes, of which a study's name takes up to 810.
_INDEXABLE_BYTES = 7_300


def digest(bits: str) -> int:
    """64 bits of a hash. Of a million optima, two share it with a probability of 3e-8."""
    return int.from_bytes(blake2b(bits.encode(), digest_size=8).digest(), signed=True)


def create_indexes(database: Database) -> None:
    ready = _ready(database)
    if missing := [name for name in _INDEXES if name not in ready]:
        for name in missing:
            _change(database, name)
        database.read("schema/await")


def make_room(database: Database, optima: Iterable[str]) -> None:
    """Drop the constraint of versions 1 and 2 on ``bits``, if these are too long for it.

    It stays until then, as those who share the server may rely on it.
    """
    is_wide = any(len(bits.encode()) > _INDEXABLE_BYTES for bits in optima)
    if is_wide and "lonscope_optimum" in _ready(database):
        _change(database, "drop_bits")


def _ready(database: Database) -> set[str]:
    return {row["name"] for row in database.read("schema/indexes")}


def _change(database: Database, statement: str) -> None:
    # Two writers may race to make the change; a real failure shows at the second try.
    with suppress(DatabaseError):
        database.write(f"schema/{statement}")
    database.write(f"schema/{statement}")
