"""How numbers and settings are written on pages and plots."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from lonscope import samplers
from lonscope.findings import IMPORTED, PRICED, Findings, Results, metric_words
from lonscope.wording.words import own_words

ROLES = {"global": "global optimum", "sink": "funnel bottom", "other": "other optimum"}
RANKINGS = {"presence": "Presence", "coefficient": "|Coefficient|", "shap": "|SHAP|"}


def origin(results: Results) -> str:
    """How the network was made."""
    if results.sampler == IMPORTED:
        return "imported from a file"
    priced = ", with a price on each feature" * (results.landscape == PRICED)
    if "trials" in results.data:
        return "exact, from every configuration in the table"
    return own_words(samplers.named(results.sampler).description, results.lon) + priced


def is_exact(results: Results) -> bool:
    """Whether every allowed subset was scored."""
    is_whole = results.status == "finished" and results.sampler != IMPORTED
    return is_whole and samplers.named(results.sampler).is_exact


def metric(results: Results) -> str:
    """What a score measures; just "fitness" for a function or a scorer with no short name."""
    if "fitness" in results.data:
        return results.data["fitness"]
    name = results.data.get("task") and metric_words(str(results.config.get("metric")))
    return name or "fitness"


def axis_title(results: Results) -> str:
    name = "nats, less the prices" if results.landscape == PRICED else metric(results)
    title = "Fitness" if name == "fitness" else f"Fitness ({name})"
    return f"{title}, lower is better" if results.lon.minimise else title


def number(value: Any, digits: int = 4) -> str:
    """A number in few digits, with a true minus sign; a dash for none."""
    if pd.isna(value):
        return "–"
    whole = 10 ** (digits - 1) <= abs(value) < 1e15
    return (f"{value:,.0f}" if whole else f"{value + 0:.{digits}g}").replace("-", "−")


def fixed(value: Any, beside: float, digits: int = 3) -> str:
    """A score or a difference, with the decimals that give the score ``beside`` so many digits."""
    if pd.isna(value):
        return number(value)
    # A perfect score of 1 is written like its neighbours below.
    decimals = max(0, digits - math.ceil(math.log10(abs(beside) if abs(beside) > 0 else 1)))
    return f"{value:z,.{decimals}f}".replace("-", "−")


def estimate(value: Any, low: Any, high: Any, beside: float, digits: int = 3) -> str:
    """As ``fixed``, with the interval in brackets if there is one."""
    texts = [fixed(each, beside, digits) for each in (value, low, high)]
    return texts[0] if pd.isna(low) else "{} ({} to {})".format(*texts)


def worth(findings: Findings, is_recommended: bool) -> str:
    """What a feature's ``loss`` is. Releases 1 and 2 took a stand-in's in a subset of its own."""
    if is_recommended:
        return "lost without it"
    return "would add" if findings.has_differences else "adds to a subset"


def digits_apart(values: Sequence[float], beside: float) -> int:
    """The digits, from four to eight, with which ``fixed`` gives these values' spread two."""
    spread = max(values) - min(values)
    if not (spread and beside):
        return 4
    return min(max(math.ceil(math.log10(abs(beside))) - math.floor(math.log10(spread)) + 1, 4), 8)


def setting(value: Any) -> str:
    """A setting as a user would type it. What is nested stands in brackets."""

    def entry(name: str, item: Any) -> str:
        is_nested = isinstance(item, dict | list | tuple)
        return f"{name} ({setting(item)})" if is_nested else f"{name}={setting(item)}"

    if isinstance(value, dict):
        return ", ".join(itertools.starmap(entry, value.items()))
    if isinstance(value, list | tuple):
        return ", ".join(map(setting, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def breakable(text: Any) -> Markup:
    """Text in which only a very long name may break: after an underscore or a dot if it has any."""
    pieces = [""]
    for word in re.split(r"(\S{21,})", str(text)):
        is_long = re.fullmatch(r"\S{21,}", word)
        first, *others = re.findall(r"[^_./]{0,19}[_./]|.{1,20}", word) if is_long else [word]
        pieces[-1:] = [pieces[-1] + first, *others]
    return Markup("<wbr>").join(pieces)


def percent(share: Any) -> str:
    return "–" if pd.isna(share) else f"{share:.0%}"
