"""The Jinja environment of the pages."""

from typing import Any

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from lonscope.report import wording
from lonscope.runtime.counting import counted
from lonscope.spelling import command, option


class _Compiled(BytecodeCache):
    """A cache of compiled templates, shared by the pages' separate environments."""

    def __init__(self) -> None:
        self._code: dict[str, Any] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get(bucket.key + bucket.checksum)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key + bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def environment(**values: Any) -> Environment:
    """An environment that escapes all text, and whose templates see ``values``."""
    pages = Environment(
        loader=PackageLoader("lonscope.report"),
        bytecode_cache=_COMPILED,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    numbers = (wording.number, wording.fixed, wording.estimate, wording.percent)
    for write in (*numbers, counted, wording.setting, wording.breakable, wording.digits_apart):
        pages.filters[write.__name__] = write
    pages.globals.update(values, option=option, command=command)
    return pages
