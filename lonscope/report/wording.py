"""How numbers and settings are written on pages and plots."""

import math
from typing import Any

import pandas as pd

from lonscope import samplers
from lonscope.findings import IMPORTED, PRICED, Findings, Results, metric_words

ROLES = {"global": "global optimum", "sink": "funnel bottom", "other": "other optimum"}
RANKINGS = {"presence": "Presence", "coefficient": "|Coefficient|", "shap": "|SHAP|"}


def origin(results: Results) -> str:
    """How the network was made."""
    if results.sampler == IMPORTED:
        return "imported from a file"
    priced = ", with a price on each feature" * (results.landscape == PRICED)
    return samplers.named(results.sampler).description + priced


def is_exact(results: Results) -> bool:
    """Whether every allowed subset was scored."""
    is_whole = results.status == "finished" and results.sampler != IMPORTED
    return is_whole and samplers.named(results.sampler).is_exact


def metric(results: Results) -> str:
    """What a score measures; just "fitness" for a function or a scorer with no short name."""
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


def setting(value: Any) -> str:
    """A setting as a user would type it."""
    if isinstance(value, dict):
        value = [f"{name}={item}" for name, item in value.items()]
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def percent(share: Any) -> str:
    return "–" if pd.isna(share) else f"{share:.0%}"
