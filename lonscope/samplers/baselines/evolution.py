"""Goldberg's simple genetic algorithm, with the settings of Weka's GeneticSearch."""

import random

from lonscope.fitness.objective import FAILED, Objective
from lonscope.samplers.baselines.landscape import Landscape
from lonscope.samplers.space import Space

POPULATION = 20
GENERATIONS = 20
CROSSOVER = 0.6
MUTATION = 0.033


def genetic(objective: Objective, seed: int, space: Space | None = None) -> int:
    """The best subset that one run finds, the smallest on a tie."""
    return evolve(Landscape(objective, space), seed, 0)


def evolve(landscape: Landscape, seed: int, run: int) -> int:
    rng, space = random.Random(f"{seed} {run}"), landscape.space
    if not space.room:
        return space.keep

    def merit(subset: int) -> tuple[int, int]:
        return landscape.level(subset), -subset.bit_count()

    sizes = [rng.randint(1, space.room) for _ in range(POPULATION)]
    population = [space.keep + sum(rng.sample(space.free, size)) for size in sizes]
    for _ in range(GENERATIONS):
        weights = _scaled([landscape.level(subset) for subset in population])
        population = [max(population, key=merit)] * 2 + [
            _mutated(child, space, rng)
            for _ in range(POPULATION // 2 - 1)
            for child in _crossed(rng.choices(population, weights, k=2), space, rng)
        ]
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
    """Flip each free feature by chance, and drop random ones from a subset that is too large."""
    subset ^= sum(flip for flip in space.free if rng.random() < MUTATION)
    excess = max(0, subset.bit_count() - space.max_features)
    return subset - sum(rng.sample([flip for flip in space.free if subset & flip], excess))
