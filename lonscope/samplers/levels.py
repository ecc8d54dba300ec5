"""Scores as the 64-bit levels that batches and the database hold."""

import numpy as np

from lonscope.errors import InputError
from lonscope.fitness.objective import FAILED, Objective


def to_level(objective: Objective, fitness: float) -> int:
    if np.isfinite(fitness) and abs(fitness) * 10.0**objective.decimals >= -FAILED:
        raise InputError(
            f"A score of {fitness:g} has too many digits to compare at {objective.decimals} "
            "decimals. Lower --decimals (it may be negative), or rescale the score."
        )
    return objective.level(fitness)


def to_levels(objective: Objective, fitness: np.ndarray) -> np.ndarray:
    """``to_level`` of a whole array."""
    scored = np.isfinite(fitness)
    fitness = np.where(scored, fitness, 0.0)
    to_level(objective, float(fitness[np.abs(fitness).argmax()]))
    levels = (fitness * 10.0**objective.decimals + np.copysign(0.5, fitness)).astype(np.int64)
    levels[~scored] = FAILED
    return levels


def nothing_scored() -> InputError:
    return InputError(
        "Every subset that was tried failed to score or scored NaN, so there is no optimum. "
        "Check --model, --model-param and --metric, or the objective function, on one subset."
    )
