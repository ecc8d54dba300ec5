"""The held-out nats that a flip seems to be worth, without a fit of its own."""

import numpy as np

from lonscope.fitness.additive.fitting import BAR, Fit, pair_bar, toll_of
from lonscope.fitness.priced.screen import Tests


def removals(fit: Fit, features: int) -> np.ndarray:
    """For each of the fit's features, what its weights suggest that it adds (a Wald test)."""
    solution, start, tolls = fit.solution, 0, np.zeros(features)
    owns = np.zeros((features, len(solution.design)), bool)
    for term in fit.terms:
        stop = start + term.stop - term.start
        owns[term.features, start:stop], start = True, stop
        tolls[list(term.features)] += toll_of(term.bar)
    saved = np.array([solution.wald(own) for own in owns]) / 2
    return saved - solution.family.contrasts * owns.sum(axis=1) - tolls


def additions(tests: Tests, contrasts: int, is_linear: bool) -> np.ndarray:
    """For each tested feature, what its score tests suggest that it would add."""
    gains = (tests.plain[0] - tests.plain[1]) / 2
    if is_linear:
        return gains
    # A smooth effect shows in the first columns, which then bear the cost of fitting it.
    bent = np.maximum(*((squares - freedom) / 2 for squares, freedom in tests[1:3]))
    paired = (tests.pairs - contrasts + 1) / 2 - toll_of(pair_bar(tests.pairs.shape[1] + 1))
    return gains + (bent - toll_of(BAR)).clip(0) + 2 * paired.clip(0).sum(axis=1)
