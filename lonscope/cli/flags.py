"""The flags of the declared options, and how a message spells an option for a shell."""

import ast
import re
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from lonscope.options import Option
from lonscope.settings import OPTIONS
from lonscope.spelling import flag

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def add(parser: ArgumentParser, *wanted: str) -> None:
    """Add the options of these groups, or of these names."""
    groups: dict[str, Any] = {}
    for each in OPTIONS.values():
        if each.group in wanted or each.name in wanted:
            if each.group not in groups:
                groups[each.group] = parser.add_argument_group(each.group)
            groups[each.group].add_argument(
                flag(each.name, not each.default if each.values.metavar is None else None),
                dest=each.name,
                **_argument(each),
            )


def _argument(option: Option) -> dict[str, Any]:
    """The keywords of ``add_argument`` for an option.

    One that is not given is None, so that a protocol's value can stand.
    """
    values, words = option.values, option.description
    if values.metavar is None:
        words = f"Do not {words[0].lower()}{words[1:]}" if option.default else words
        return {"action": "store_const", "const": not option.default, "help": words}
    read = {"TIME": _duration, "K=V": _model_parameter}.get(values.metavar, values.type)
    words += " 20m and 2h will do too." * (read is _duration) + " Repeatable." * values.is_repeated
    words += f" The flag alone means {values.bare}." * (values.bare is not None)
    argument = {"metavar": values.metavar, "type": read, "help": words}
    argument |= {"action": "append"} if values.is_repeated else {}
    return argument | ({} if values.bare is None else {"nargs": "?", "const": values.bare})


def add_table(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a CSV, TSV, xlsx, Parquet or ARFF file; wdbc")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def _model_parameter(text: str) -> tuple[str, Any]:
    name, value = pair(text)
    words = {"true": True, "false": False, "none": None, "null": None}
    try:
        return name, words[value.lower()] if value.lower() in words else ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


def _duration(text: str) -> float:
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([smhd]?)", text)
    if not match:
        raise ArgumentTypeError(f"{text!r} is not a time such as 90, 90s, 20m or 2h")
    return float(match[1]) * _SECONDS[match[2]]
