"""The Jinja environment of the pages."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from lonscope.report import wording
from lonscope.runtime.counting import counted
from lonscope.spelling import command, option


def environment(**values: Any) -> Environment:
    """An environment that escapes all text, and whose templates see ``values``."""
    pages = Environment(
        loader=PackageLoader("lonscope.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    numbers = (wording.number, wording.fixed, wording.estimate, wording.percent)
    for write in (*numbers, counted, wording.setting):
        pages.filters[write.__name__] = write
    pages.globals.update(values, option=option, command=command)
    return pages
