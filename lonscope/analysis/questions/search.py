"""The best subsets under a condition: a short selection among the features that it leaves."""

from collections.abc import Sequence

from lonscope.analysis.verdicts import words
from lonscope.analysis.verdicts.recommendation import repaired
from lonscope.analysis.verdicts.selection import Selection
from lonscope.model import to_subset
from lonscope.samplers.priced.climbs import Climber
from lonscope.samplers.priced.sized import fittest_of_size

MOST_ROWS = 10


def best_subsets(
    selection: Selection, size: int | None, known: Sequence[Sequence[str]]
) -> list[list[str]]:
    """By name, in the order of their priced fitness. Climbs also start from those ``known``.

    The selection sets a price of its own: the study's was set for features that may now be gone,
    and could turn down all their weaker stand-ins.
    """
    search, space, features = selection.search, selection.space, selection.objective.features
    climber = Climber(search.landscape, space, selection.budget)
    column = {name: position for position, name in enumerate(features)}
    starts = [
        space.keep | to_subset((column[name] for name in names if name in column), len(features))
        for names in known
    ]
    starts = sorted(filter(space.allows, starts), key=climber.scores.__getitem__, reverse=True)
    starts = starts[: round(MOST_ROWS * selection.likelihood.cheapness(selection.pilot.chosen))]
    if size is not None:
        nearest = min(selection.pilot.path, key=lambda subset: abs(subset.bit_count() - size))
        found = fittest_of_size(climber, [nearest, *starts, space.keep], size, MOST_ROWS)
    else:
        for _ in search.explore(selection.pilot.chosen, selection.budget):
            pass
        optima = dict.fromkeys([*search.ranked(), *map(climber.optimum, starts)])
        found = sorted(filter(search.is_promising, optima), key=lambda s: -climber.scores[s])
        if not selection.objective.has_likelihood:
            found.insert(0, repaired(selection.standard, space, found[0], []))
    return [words.names(subset, features) for subset in dict.fromkeys(found)][:MOST_ROWS]
