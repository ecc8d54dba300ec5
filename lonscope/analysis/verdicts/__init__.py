"""Which features are essential, which replace each other, and which are not needed.

``docs/verdicts.md`` has the method.
"""

import math
from collections.abc import Callable, Sequence

from lonscope.analysis.verdicts import answer, course, interactions, tables
from lonscope.analysis.verdicts.holdout import Holdout, holdout_table
from lonscope.analysis.verdicts.inquiry import Inquiry, good_optima, inquire
from lonscope.analysis.verdicts.leads import Leads
from lonscope.analysis.verdicts.trial import Trial
from lonscope.findings import Findings, metric_words
from lonscope.fitness.objective import Objective, TableObjective
from lonscope.model import LON, Search
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.samplers.space import Space
from lonscope.settings import Settings

_OF_TABLES = ("verdicts", "subsets", "holdout")
_OF_SEARCHES = ("front", "interactions", "runs")


def judge(
    findings: Findings,
    lon: LON,
    search: Search,
    objective: Objective | None,
    settings: Settings,
    workers: Workers,
    holdout: Holdout | None = None,
) -> None:
    """Fill in the verdicts, the tables that go with them, and the answer."""
    if objective is None:
        reason = "An imported LON comes without its data and its search."
        findings.absent |= dict.fromkeys(_OF_TABLES + _OF_SEARCHES, reason)
        findings.answer = answer.best_optimum(lon)
        return
    space, reached = Space.of(objective.features, settings), None
    minimal: Sequence[int] = ()
    if isinstance(objective, TableObjective):
        inquiry = _judge_features(findings, lon, objective, space, settings, workers)
        _score_honestly(findings, lon, objective, inquiry, holdout, settings.seed)
        reached = course.first_reached(search, inquiry.standing.subsets)
        minimal = inquiry.standing.subsets if objective.is_cheap else [inquiry.recommended]
    else:
        reason = "This needs the rows of a table, and the objective is a function."
        findings.absent |= dict.fromkeys(_OF_TABLES, reason)
        findings.answer = answer.best_optimum(lon)
        limit = (settings.time_limit or math.inf) / 2
        findings.interactions = interactions.on_function(
            lon, objective, space, workers, search.evaluations, limit
        )
    findings.front = course.pareto_front(search, objective, minimal if search.paths else ())
    if search.paths:
        findings.runs = course.run_table(lon, search, reached)
    else:
        findings.absent["runs"] = "Every subset was scored, so there were no runs."
    findings.answer += answer.sufficiency(findings.runs, reached)
    if findings.interactions is not None and findings.interactions.empty:
        findings.interactions = None
        findings.absent["interactions"] = "No pair that was tested clearly helps or overlaps."


def _judge_features(
    findings: Findings,
    lon: LON,
    objective: TableObjective,
    space: Space,
    settings: Settings,
    workers: Workers,
) -> Inquiry:
    features, cost = objective.features, _pricing(objective.features, settings)
    with progress.bar("Verdicts", None, " fits", leave=False) as bar:
        leads = Leads(objective.dataset, settings.seed)
        probe = space.keep | leads.rank(0)[0][0]
        trial = Trial(objective, settings, workers, probe, bar)
        optima = good_optima(lon, objective)
        inquiry = inquire(trial, leads, optima, space, cost or int.bit_count, settings.seed)
        trial.allow(0.5, 0.9)
        findings.verdicts = tables.verdict_table(inquiry, features)
        unmeasured = int(findings.verdicts.loss.isna().sum()) if trial.refusals else 0
        findings.subsets = tables.subset_table(inquiry, len(features), cost)
        trial.allow(0.2, 1)
        findings.interactions = interactions.on_table(inquiry, features)
    if trial.refusals:
        findings.notes["interactions"] = "There was no budget to test every pair."
    _explain_limits(findings, inquiry, unmeasured)
    if cost and (free := len(set(features).difference(settings.costs or ()))):
        findings.warnings.append(
            f"--costs leaves out {free:,} of the features; they count as free."
        )
    findings.answer = answer.what_to_keep(inquiry, features, space.keep)
    findings.answer += answer.doubts(findings.verdicts)
    if inquiry.standing.beats_chance:
        metric = metric_words(objective.describe()["metric"]) or "score"
        findings.answer += answer.recommendation(findings.subsets, features, metric)
    return inquiry


def _score_honestly(
    findings: Findings,
    lon: LON,
    objective: TableObjective,
    inquiry: Inquiry,
    holdout: Holdout | None,
    seed: int,
) -> None:
    if holdout:
        findings.holdout = holdout_table(objective, holdout, inquiry.recommended, seed)
    else:
        findings.absent["holdout"] = "No rows were kept out of the search. Pass --holdout 0.25."
    chance = None if inquiry.standing.beats_chance else inquiry.evidence.trial.outcomes[0].score
    findings.answer += answer.honesty(lon, findings.holdout, chance)


def _explain_limits(findings: Findings, inquiry: Inquiry, unmeasured: int) -> None:
    trial = inquiry.evidence.trial
    limit = "time limit" if trial.timed_out else "budget of fits"
    notes = [
        "The loss is what a feature adds to a good subset that holds it, with nothing in its "
        "place; for an unneeded feature, what it would add to the recommended subset."
    ]
    if inquiry.lowered:
        notes.append(
            "The clearly needed features fall short of the model with all features, so slight "
            "ones were let in too, and are marked weak."
        )
    if unmeasured:
        notes.append(f"The {limit} left it unmeasured for the {unmeasured:,} least promising.")
    findings.notes["verdicts"] = " ".join(notes)
    if not inquiry.complete:
        findings.notes["subsets"] = f"The search for these reached its {limit}; there may be more."
    if not inquiry.complete and trial.timed_out:
        findings.warnings.append(
            "--time-limit cut the tests behind the verdicts short. Allow more time for firmer ones."
        )
    if not inquiry.standing.beats_chance:
        findings.warnings.append("No subset beats chance: this landscape is a map of noise.")


def _pricing(features: Sequence[str], settings: Settings) -> Callable[[int], float] | None:
    """What a subset costs, if the user gave costs."""
    if (costs := settings.costs) is None:
        return None
    return lambda subset: math.fsum(costs.get(name, 0) for name in tables.names(subset, features))
