"""From a LON on a table to its minimal good subsets, and how far they can be trusted."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lonscope.analysis.verdicts.candidates import Candidates
from lonscope.analysis.verdicts.evidence import Bars, Evidence, members
from lonscope.analysis.verdicts.leads import Leads
from lonscope.analysis.verdicts.minimal import Referee, Standing
from lonscope.analysis.verdicts.trial import Trial
from lonscope.fitness.objective import TableObjective
from lonscope.model import LON, bit_matrix, to_columns
from lonscope.samplers.space import Space

_MOST_GOOD_OPTIMA = 1000
#: In rows × features², past which the model with all features is too slow to be a yardstick.
_LARGEST_FULL_MODEL = 5e7
#: A feature whose z value is within this factor of the bar is weakly needed.
_CLOSE = 1.2
_STABLE = 0.8


@dataclass(frozen=True)
class Inquiry:
    """What the tests found."""

    evidence: Evidence
    leads: Leads
    standing: Standing
    recommended: int
    #: For each feature, the share of replays that give it the same verdict.
    stability: np.ndarray
    weak: np.ndarray
    #: False if there may be more minimal subsets than were sought.
    complete: bool
    #: Whether the bar was lowered because many slight features add up.
    lowered: bool


def good_optima(lon: LON, objective: TableObjective) -> list[str]:
    """The optima within one standard error of the best, best first."""
    ranked = lon.ranked().head(_MOST_GOOD_OPTIMA)
    scores = objective.fold_scores(int(ranked.bits.iloc[0], 2))
    error = scores.std(ddof=1) / math.sqrt(len(scores)) if len(scores) > 1 else 0.0
    return ranked.bits[~(ranked.fitness < ranked.fitness.iloc[0] - error)].tolist()


def inquire(
    trial: Trial,
    leads: Leads,
    optima: list[str],
    space: Space,
    cost: Callable[[int], float],
    seed: int,
) -> Inquiry:
    """Seek the minimal good subsets, starting from these optima."""
    everything = 2**space.n_features - 1
    presence = bit_matrix(optima, space.n_features).sum(axis=0)
    shares = dict(zip(members(everything), presence, strict=True))
    favourites = sorted(leads.rank(0)[0], key=lambda feature: -shares[feature])
    starts = [leads.guess(space.keep, space.max_features)]
    starts += [int(bits, 2) for bits in optima[: 8 if trial.cheap else 2]]
    trial.fetch([0, space.keep, *starts[:2]], force=True)

    strict = Bars.of(trial, space.n_features)
    for lowering in (1, 0.5, 0.1):
        bars = replace(strict, need=strict.need * lowering, worse=strict.worse * max(lowering, 0.5))
        referee = Referee(Evidence(trial, bars), space, leads)
        candidates = Candidates(referee, favourites)
        trial.allow(0.4, 0.3)
        for position, start in enumerate(starts):
            if position < 2 or not trial.refusals:
                candidates.start_from(start)
        trial.allow(0.6, 0.6)
        complete = candidates.extend(cost)
        trial.allow(0.1, 0.7)
        standing = referee.standing(candidates.subsets)
        if trial.timed_out or not _falls_short(referee, standing):
            break

    stability = _stability(candidates, standing, seed)
    doubtful = _barely_needed(referee, standing, strict)
    if not complete:
        doubtful |= _unsettled(candidates, standing)
    weak = stability < _STABLE
    weak[to_columns(doubtful, space.n_features)] = True
    recommended = _recommend(referee.evidence, standing)
    return Inquiry(
        referee.evidence, leads, standing, recommended, stability, weak, complete, lowering < 1
    )


def _falls_short(referee: Referee, standing: Standing) -> bool:
    """Whether the model with all features, which no selection flatters, beats the best subset."""
    evidence, space = referee.evidence, referee.space
    rows = evidence.trial.counts[0].sum()
    if space.is_capped or rows * space.n_features**2 > _LARGEST_FULL_MODEL:
        return False
    everything, bar = 2**space.n_features - 1, max(2, evidence.bars.chance)
    return evidence.beats(everything, standing.best, bar) and evidence.informs(
        everything, everything ^ standing.best, bar
    )


def _recommend(evidence: Evidence, standing: Standing) -> int:
    """The smallest good subset that is well within reach of the best."""
    close = (subset for subset in standing.subsets if evidence.matches(subset, standing.best, 0.5))
    return min(close, key=int.bit_count, default=standing.best)


def _stability(candidates: Candidates, standing: Standing, seed: int) -> np.ndarray:
    space = candidates.space
    replayed = [
        Referee(evidence, space, candidates.leads)
        .standing(candidates.subsets)
        .verdicts(space.n_features)
        for evidence in candidates.evidence.replays(seed)
    ]
    return (np.array(replayed) == np.array(standing.verdicts(space.n_features))).mean(axis=0)


def _barely_needed(referee: Referee, standing: Standing, strict: Bars) -> int:
    """The features that no good subset needs by a clear margin."""
    clear = {
        feature
        for subset in standing.subsets
        for feature in members(subset)
        if subset ^ feature in referee.evidence.trial.outcomes
        and referee.evidence.z(subset, subset ^ feature) > _CLOSE * strict.need
    }
    return standing.used & ~sum(clear) & ~referee.space.keep


def _unsettled(candidates: Candidates, standing: Standing) -> int:
    """The features whose verdict a longer search might have changed."""
    untried = [
        f for f in members(standing.used & ~candidates.space.keep) if not candidates.tries[f]
    ]
    unsettled = sum(untried) & standing.essential
    for feature in untried:
        others, strong = candidates.leads.rank(0, like=feature)
        unsettled |= sum(others[:strong]) & ~standing.used
    if candidates.trial.timed_out:
        others, strong = candidates.leads.rank(standing.best)
        unsettled |= sum(others[:strong]) & ~standing.used
    return unsettled
