"""Goldberg's simple genetic algorithm, with the settings of Weka's GeneticSearch.

As there, the best member survives twice, one that is drawn as both parents has one feature of one
copy flipped, and a run ends early once all members are equally fit.
"""

import random

from lonscope.fitness.objective import FAILED
from lonscope.samplers.baselines.landscape import Landscape
from lonscope.samplers.space import Space

POPULATION = 20
GENERATIONS = 20
CROSSOVER = 0.6
MUTATION = 0.033


def evolve(landscape: Landscape, seed: int, run: int) -> int:
    """The best subset that one run finds, the smallest on a tie."""
    rng, space = random.Random(f"{seed} {run}"), landscape.space
    if not space.room:
        return space.keep

    def merit(subset: int) -> tuple[int, int]:
        return landscape.level(subset), -subset.bit_count()

    sizes = [rng.randint(1, space.room) for _ in range(POPULATION)]
    population = [space.keep + sum(set(rng.choices(space.free, k=size))) for size in sizes]
    for _ in range(GENERATIONS):
        weights = _scaled([landscape.level(subset) for subset in population])
        children = [max(population, key=merit)] * 2
        while len(children) < POPULATION:
            first, second = rng.choices(range(POPULATION), weights, k=2)
            pair = [population[first], population[second]]
            if first == second:
                pair[0] ^= rng.choice(space.free)
            else:
                pair = [_mutated(child, space, rng) for child in _crossed(pair, space, rng)]
            children += [_trimmed(child, space, rng) for child in pair]
        population = children
        if len(set(map(landscape.level, population))) == 1:
            break
    return max(population, key=merit)


def _scaled(levels: list[int]) -> list[float]:
    """Linear scaling: the best has twice the mean's chance, or less if the worst would be < 0."""
    scored = [level for level in levels if level != FAILED]
    if len(set(scored)) < 2:
        return [float(level != FAILED or not scored) for level in levels]
    mean = sum(scored) / len(scored)
    reach = max(max(scored) - mean, mean - min(scored))
    return [max(0.0, 1 + (level - mean) / reach) for level in levels]


def _crossed(parents: list[int], space: Space, rng: random.Random) -> list[int]:
    if space.n_features < 2 or rng.random() >= CROSSOVER:
        return parents
    swapped = (parents[0] ^ parents[1]) % 2 ** rng.randrange(1, space.n_features)
    return [parent ^ swapped for parent in parents]


def _mutated(subset: int, space: Space, rng: random.Random) -> int:
    return subset ^ sum(flip for flip in space.free if rng.random() < MUTATION)


def _trimmed(subset: int, space: Space, rng: random.Random) -> int:
    """Drop random features from a subset that has more than the space allows."""
    excess = subset.bit_count() - space.max_features
    if excess <= 0:
        return subset
    return subset - sum(rng.sample([flip for flip in space.free if subset & flip], excess))
