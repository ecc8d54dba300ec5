"""A study's answer as findings: the selection's for a table, and what a raw search brought.

The selection loads on use, as a LON without a table needs neither numba nor scikit-learn.
"""

from typing import TYPE_CHECKING

from lonscope.analysis.answer import configurations, interactions, raw_search
from lonscope.findings import Findings
from lonscope.fitness.evaluated import EvaluatedObjective
from lonscope.fitness.objective import Objective, TableObjective
from lonscope.model import LON, Search
from lonscope.notices import Message
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.samplers.space import Space
from lonscope.settings import Settings
from lonscope.wording import absences, searches
from lonscope.wording.words import own_words

if TYPE_CHECKING:
    from lonscope.selection.answer import Holdout

_OF_TABLES = ("verdicts", "overview", "subsets", "holdout", "curves", "effects", "calibration")
_OF_SEARCHES = ("front", "interactions", "runs")


def judge(
    lon: LON,
    search: Search,
    objective: Objective | None,
    settings: Settings,
    workers: Workers,
    holdout: "Holdout | None" = None,
) -> Findings:
    """The answer that goes with a raw landscape, and what its own search brought."""
    if objective is None:
        absent: dict[str, Message] = dict.fromkeys(_OF_TABLES + _OF_SEARCHES, absences.imported())
        return Findings(answer=searches.best_optimum(lon), absent=absent)
    reached, known = None, {}
    if isinstance(objective, TableObjective):
        from lonscope.analysis.answer.conclusion import about_the_model, select

        answer, findings, _ = select(objective, settings.for_verdicts(), holdout, workers)
        findings |= about_the_model(answer)
        known = {answer.table.number(s): answer.scores.score(s) for s in answer.size_front()}
        good = findings.tables()["subsets"].bits
        reached = raw_search.first_reached(search, [int(bits, 2) for bits in good])
        findings.answer += searches.optimism(lon)
    elif objective.search_space:
        findings = configurations.certainty(lon, objective, settings)
        findings |= configurations.answer(lon, objective, settings, findings)
        names = (*_OF_TABLES, "front", "interactions")
        findings.absent |= dict.fromkeys(names, absences.no_selection())
    else:
        findings = Findings(
            answer=searches.best_optimum(lon), absent=dict.fromkeys(_OF_TABLES, absences.no_table())
        )
        space = Space.of(objective.features, settings)
        budget = Budget.start(settings.time_limit)
        findings |= interactions.on_function(
            lon, objective, space, workers, search.evaluations, budget
        )
    if not objective.search_space:
        findings.front = raw_search.pareto_front(search, objective, known)
    if search.paths:
        findings.runs = raw_search.run_table(lon, search, reached)
        enough = searches.sufficiency(findings.runs, reached)
    elif search.is_exact:
        findings.absent["runs"] = absences.enumerated()
        enough = searches.ENUMERATED
    else:
        findings.absent["runs"] = absences.random_runs()
        enough = searches.SAMPLED
    if not isinstance(objective, EvaluatedObjective):  # A table may well lack some configurations.
        findings.notes["runs"] = enough = own_words(enough, lon)
        findings.answer.append(enough)
    return findings
