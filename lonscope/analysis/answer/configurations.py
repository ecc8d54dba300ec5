"""The answer for a space of configurations: the best, how sure it is, and what matters."""

import numpy as np
import pandas as pd

from lonscope.findings import Findings
from lonscope.fitness.configured import ConfigurationObjective, key_of
from lonscope.fitness.evaluated import EvaluatedObjective
from lonscope.fitness.objective import Objective
from lonscope.model import LON
from lonscope.runtime.budget import Budget
from lonscope.samplers.exhaustive import noise
from lonscope.samplers.exhaustive.grid import Grid
from lonscope.samplers.exhaustive.tables import landscape_of
from lonscope.selection.constants import NEGLIGIBLE
from lonscope.settings import Settings
from lonscope.variables import Variables
from lonscope.wording import absences
from lonscope.wording import configurations as wording

#: The unevaluated neighbours of so many optima are listed, and at most so many.
_BEST_OPTIMA, _MOST_NEXT = 10, 1000
#: So many random configurations show how a function's are spread.
_DRAWS = 50


def certainty(lon: LON, objective: Objective, settings: Settings) -> Findings:
    """What a table leaves open about its optima. A study has this even without analyses."""
    if not isinstance(objective, EvaluatedObjective):
        return Findings(absent=dict.fromkeys(("certainty", "next"), absences.no_evaluations()))
    landscape, ranked, findings = landscape_of(objective), lon.ranked(), Findings()
    grid, variables = landscape.grid, objective.search_space
    table = findings.certainty = pd.DataFrame({"bits": ranked.bits.to_numpy(), "seen": 1.0})
    if grid.is_complete:
        findings.absent["next"] = absences.all_evaluated()
    if grid.is_complete and not objective.is_noisy:
        return findings
    codes = np.array(list(map(variables.codes, ranked.bits)))
    optima = grid.numbers(codes)
    if not grid.is_complete:
        seen = np.bincount(noise.neighbours(grid, optima)[0], minlength=len(optima))
        table["seen"] = seen / _neighbour_counts(variables, codes)
        is_open = (table.seen < 1).to_numpy()
        findings.next = _next(objective, grid, ranked[is_open][:_BEST_OPTIMA])
        size = float(np.log10(variables.sizes).sum())
        counts = int(is_open.sum()), len(optima), bool(is_open[0])
        findings.warnings.append(wording.incomplete(grid.count, size, *counts))
    if objective.is_noisy:
        table["error"] = objective.errors(optima)
        table["stays"] = noise.stays(objective, grid, optima, settings.seed)
    if settings.merge:
        every, roots = landscape.basins[0], landscape.roots(settings.error_rate)
        table["merged"] = np.bincount(roots)[every.searchsorted(optima)] - 1
    return findings


def _neighbour_counts(variables: Variables, codes: np.ndarray) -> np.ndarray:
    sizes, is_ordered = np.array(variables.sizes), [each.is_ordered for each in variables.each]
    return np.where(is_ordered, (codes > 0) * 1 + (codes < sizes - 1), sizes - 1).sum(axis=1)


def _next(table: EvaluatedObjective, grid: Grid, optima: pd.DataFrame) -> pd.DataFrame:
    """The unevaluated neighbours of these optima, as configurations to try next.

    Beside each optimum, those come first whose new value has the best mean over the table.
    """
    variables, rows = table.search_space, list[tuple[str, str, float]]()
    means = [pd.Series(table.values).groupby(codes).mean() for codes in grid.codes]
    for bits, fitness in zip(optima.bits, optima.fitness, strict=True):
        own = variables.codes(bits)
        moves = variables.moves(own)
        gains = [means[j].get(other, np.nan) - means[j][own[j]] for j, other in moves]
        near = _moved(own, [moves[place] for place in np.argsort(-np.array(gains), kind="stable")])
        rows += [(text, bits, fitness) for text in variables.ids(near[grid.numbers(near) < 0])]
    found = pd.DataFrame(rows, columns=["configuration", "beside", "fitness"])
    return found.drop_duplicates("configuration", ignore_index=True)[:_MOST_NEXT]


def _moved(codes: list[int], moves: list[tuple[int, int]]) -> np.ndarray:
    """A row for each variable and new value."""
    rows = np.tile(codes, (len(moves), 1))
    rows[np.arange(len(moves)), [j for j, _ in moves]] = [other for _, other in moves]
    return rows


def answer(lon: LON, objective: Objective, settings: Settings, known: Findings) -> Findings:
    """The sentences, and each variable's verdict. ``known`` is what ``certainty`` found."""
    findings, best = Findings(), lon.ranked().iloc[0]
    findings.answer = wording.best(lon, objective.describe()["metric"], known.certainty)
    if isinstance(variables := objective.search_space, Variables):
        findings.variables, tolerance = _verdicts(objective, variables, best.bits, settings)
        findings.answer += wording.verdicts(findings.variables, tolerance)
    else:
        findings.absent["variables"] = absences.no_variables()
    findings.answer += wording.doubts(known.certainty, known.next, settings.error_rate)
    return findings


def _verdicts(
    objective: Objective, variables: Variables, best: str, settings: Settings
) -> tuple[pd.DataFrame, float]:
    """Return what each variable's other values lose in the best configuration, and the tolerance.

    That is by default the share ``NEGLIGIBLE`` of the best one's lead over the median one. With
    noise, a variable matters only by a loss that the luckiest configuration could not show.
    """
    own, sizes = variables.codes(best), variables.sizes
    moves = [(j, code) for j, size in enumerate(sizes) for code in range(size)]
    near, margin = _moved(own, moves), 0.0
    if isinstance(objective, EvaluatedObjective):
        grid = landscape_of(objective).grid
        numbers, typical = grid.numbers(near), np.nanmedian(objective.values)
        values = np.where(numbers < 0, np.nan, objective.values[numbers])
        if objective.is_noisy:
            optima = landscape_of(objective).basins[0]
            margins = noise.margins(objective, grid, optima, settings.error_rate)
            margin = margins[optima == numbers[own[0]]].item()
    else:
        assert isinstance(objective, ConfigurationObjective)
        drawn = np.random.default_rng(settings.seed).integers(sizes, size=(_DRAWS, len(sizes)))
        budget, keys = Budget.start(settings.time_limit), list(map(key_of, [*drawn, *near]))
        scores = {objective.key_of(best): objective.score(objective.key_of(best))}
        for key in keys:
            if key not in scores:
                scores[key] = np.nan if budget.expired else objective.score(key)
        found = pd.Series([scores[key] for key in keys]).replace([np.inf, -np.inf], np.nan)
        typical, values = found[:_DRAWS].median(), found[_DRAWS:].to_numpy()
    top = values[own[0]]
    tolerance = settings.tolerance
    if tolerance is None:
        tolerance = float(np.nan_to_num(NEGLIGIBLE * max(top - typical, 0)))
    rows = []
    for variable, code, own_values in zip(
        variables.each, own, np.split(values, np.cumsum(sizes)[:-1]), strict=True
    ):
        losses = top - own_values
        losses[np.isclose(own_values, top, rtol=1e-11, atol=0)] = 0
        is_free, loss = losses <= tolerance, pd.Series(np.delete(losses, code)).max()
        verdict = "matters" if loss > max(tolerance, margin) else "undecided"
        rows.append(
            (
                *(variable.name, "ordered" if variable.is_ordered else "category", len(losses)),
                *(variable.values[code], loss, "free" if is_free.all() else verdict),
                [value for value, free in zip(variable.values, is_free, strict=True) if free],
            )
        )
    columns = ["variable", "kind", "values", "best", "loss", "verdict", "free"]
    table = pd.DataFrame(rows, columns=columns)
    return table[table["values"] > 1].reset_index(drop=True), tolerance
