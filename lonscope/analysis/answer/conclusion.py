"""The one way from a table to its findings, which ``select``, ``run`` and ``LONSelector`` share."""

from contextlib import nullcontext
from dataclasses import replace

from lonscope import samplers
from lonscope.analysis.answer import interactions, tables
from lonscope.analysis.answer.calibration import calibration
from lonscope.analysis.answer.doubts import doubts
from lonscope.analysis.answer.parts import by_part
from lonscope.errors import InputError
from lonscope.findings import Findings
from lonscope.fitness.objective import Objective
from lonscope.model import Batch
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.samplers.space import Space
from lonscope.selection import surrogates
from lonscope.selection.answer import Answer, Holdout
from lonscope.selection.engine import Selection
from lonscope.selection.threads import one_thread
from lonscope.settings import Settings
from lonscope.spelling import command, option
from lonscope.wording import absences, notes
from lonscope.wording.answer import sentences
from lonscope.wording.phrases import Phrases


def plan(objective: Objective, settings: Settings) -> Settings:
    """Settle the search's settings. The priced landscape is enumerated only on request."""
    is_exact = settings.sampler != "auto" and samplers.named(settings.sampler).is_exact
    foreign = list(map(option, settings.variants))
    if not is_exact and settings.sampler not in ("auto", "ils"):
        foreign.append(option("sampler", settings.sampler))
    if foreign:
        raise InputError(
            f"select has a search of its own, which takes no {foreign[0]}. "
            f"Leave it out, or use {command('run')}."
        )
    if is_exact:
        return samplers.plan(objective, settings)
    keep = Space.of(objective.features, settings).kept_names(objective.features)
    return replace(settings, sampler="ils", keep=keep)


def select(
    objective: Objective,
    settings: Settings,
    holdout: Holdout | None = None,
    workers: Workers | None = None,
) -> tuple[Answer, Findings, list[Batch]]:
    """The whole method in memory: its answer, the findings that say it, and the priced network."""
    own = nullcontext(workers) if workers else Workers(settings.jobs, settings.scheduler)
    with one_thread(), own as workers:
        budget = Budget.start(settings.time_limit)
        selection = Selection(objective, plan(objective, settings), budget, workers)
        batches = list(selection.batches())
        answer = Answer(selection, holdout)
        return answer, findings_of(answer), batches


def findings_of(answer: Answer) -> Findings:
    """The verdicts, the list, the scores, and the sentences."""
    say = Phrases(answer)
    findings = Findings(answer=sentences(say), warnings=list(doubts(answer)))
    findings.subsets, findings.verdicts = tables.subsets(answer), tables.verdicts(say)
    findings.overview, findings.credible = tables.overview(answer), tables.credible(answer)
    if answer.table.dataset.several:
        findings.targets, findings.by_target = tables.targets(answer), tables.by_target(answer)
    else:
        findings.absent |= dict.fromkeys(("targets", "by_target"), absences.one_target())
    if answer.selection.settings.has_costs:
        findings.costs = tables.costs(answer)
    else:
        findings.absent["costs"] = absences.no_costs()
    if answer.selection.eliminated:
        findings.sizes = tables.sizes(answer)
    else:
        findings.absent["sizes"] = absences.no_elimination()
    if answer.panels:
        findings.panels = tables.panels(say)
    else:
        findings.absent["panels"] = absences.no_panels()
    if answer.holdout:
        findings.holdout = tables.holdout(answer)
    else:
        findings.absent["holdout"] = absences.no_holdout()
    return findings


def about_the_network(answer: Answer) -> Findings:
    """The tables that only a stored priced landscape has."""
    findings = Findings(front=tables.front(answer))
    findings.absent["runs"] = absences.priced_runs()
    if (network := answer.selection.network).best_start:
        counts = network.starts, network.escapes, len(network.optima), network.best_start
        findings.notes["runs"] = notes.priced_search(*counts, network.is_stopped)
    findings.scores, findings.bans = tables.scores(answer), tables.bans(answer)
    return findings | about_the_model(answer)


def about_the_model(answer: Answer) -> Findings:
    """The recommended model's pairs and predictions, and the surrogate: only a study has these."""
    selection, subset = answer.selection, answer.table.number(answer.subset)
    objective, budget = selection.objective, selection.budget
    with one_thread():
        findings = interactions.on_table(answer) | by_part(answer)
        findings.surrogate = surrogates.to_json(selection, answer.subset)
        folds, rate = selection.outer.objective.folds, selection.settings.error_rate
        return findings | calibration(objective, subset, folds, answer.holdout, budget, rate)
