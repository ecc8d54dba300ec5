"""Each panel's verdict: a feature's rules, applied to all that one price buys."""

import math
from contextlib import suppress

import pandas as pd

from lonscope.analysis.verdicts import words
from lonscope.analysis.verdicts.rules import CUT_SHORT, Rules, Ruling
from lonscope.fitness.priced.contrast import contrast
from lonscope.fitness.priced.tariff import Panel
from lonscope.runtime.budget import OutOfTime


def panel_table(rules: Rules, rulings: dict[int, Ruling]) -> pd.DataFrame:
    panels, chosen = rules.search.landscape.tariff.panels, rules.choice.subset
    verdicts: dict[Panel, Ruling] = {}
    #: The good subsets, and the recommended one with each panel's replacements in its place.
    homes = [chosen, *rules.choice.good]
    for panel in sorted(panels, key=lambda panel: not panel.features & chosen):
        try:
            verdicts[panel] = ruling = _rule(rules, rulings, panel.features, homes)
        except OutOfTime:
            verdicts[panel] = ruling = Ruling("undecided", CUT_SHORT)
        if panel.features & chosen:
            homes += [chosen & ~panel.features | gained for gained in ruling.replacements]
    rows = [
        (
            panel.name,
            panel.cost,
            verdicts[panel].verdict,
            words.names(panel.features, rules.features),
            words.names(panel.features & chosen, rules.features),
            [_bought(rules, gained) for gained in verdicts[panel].replacements],
            *_loss(rules, panel.features),
            verdicts[panel].reason,
        )
        for panel in panels
    ]
    columns = ["panel", "cost", "verdict", "features", "used", "replaced_by"]
    table = pd.DataFrame(rows, columns=[*columns, "loss", "loss_low", "loss_high", "reason"])
    ways = [[list(way) for way in dict.fromkeys(map(tuple, each))] for each in table.replaced_by]
    return table.assign(replaced_by=ways)


def _rule(rules: Rules, rulings: dict[int, Ruling], panel: int, homes: list[int]) -> Ruling:
    choice, likelihood = rules.choice, rules.likelihood
    own = {feature: rulings[feature] for feature in likelihood.members(panel)}

    def called(verdict: str) -> str:
        subset = sum(feature for feature, ruling in own.items() if ruling.verdict == verdict)
        return words.listed(words.names(subset, rules.features)) if subset else ""

    if essential := called("essential"):
        return Ruling("essential", f"Nothing else does the work of its {essential}.")
    if len(own) == 1:
        return own[panel]
    if bool(panel & choice.subset) != bool(panel & choice.optimum):
        return Ruling("undecided", "Your model and the search's differ on it.")
    if panel & choice.optimum:
        return rules.member(panel)
    home = next((home for home in homes if home & panel), None)
    if home and (ruling := rules.replaceable(panel, home)):
        return ruling
    if any(ruling.reason == CUT_SHORT for ruling in own.values()):
        return Ruling("undecided", CUT_SHORT)
    if not rules.standard.top and not called("undecided"):
        return Ruling("unneeded", "No subset beats chance.")
    if not called("undecided") and rules.bounds.are_negligible(likelihood.positions(panel)):
        return Ruling("unneeded", "All of it adds less than a twentieth of the gain over chance.")
    if contrast(likelihood, choice.optimum | panel, choice.optimum).is_clear:
        return Ruling("undecided", "It adds something, but the tolerance lets you save its cost.")
    doubt = called("undecided") or "its features together"
    return Ruling("undecided", f"The rows do not show that {doubt} would add little.")


def _bought(rules: Rules, subset: int) -> list[str]:
    """The panels that these features come in, and those of them that come by themselves."""
    panels = [each for each in rules.search.landscape.tariff.panels if each.features & subset]
    single = subset & ~sum(panel.features for panel in panels)
    return [*(panel.name for panel in panels), *words.names(single, rules.features)]


def _loss(rules: Rules, panel: int) -> tuple[float, float, float]:
    """What the recommended subset loses without it, or would gain by all of it."""
    chosen = rules.choice.subset
    with suppress(OutOfTime):
        larger = chosen if chosen & panel else chosen | panel
        return rules.card.difference(larger, chosen & ~panel).interval()
    return math.nan, math.nan, math.nan
