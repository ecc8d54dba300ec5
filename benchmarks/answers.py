"""The answer of ``select`` without a database, and what the checker finds wrong with it."""

from benchmarks.checker import check_answer
from lonscope import fitness
from lonscope.analysis.answer.conclusion import select
from lonscope.analysis.questions.comparison import compared
from lonscope.runtime import progress
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.selection.engine import Selection
from lonscope.selection.threads import one_thread
from lonscope.workflow.read import read_table


def selected(X, y, **options):
    """The engine's answer, and the findings that say it."""
    dataset, settings = read_table(X, y, as_is=True, **options)
    settings = settings.for_selection(dataset.named_task)
    with progress.silenced():
        return select(fitness.build(dataset, settings), settings)[:2]


def violations(answer, findings):
    """Each subset is assessed anew, as ``lonscope assess`` would in another process."""
    dataset, settings = answer.table.dataset, answer.selection.settings
    fresh = Selection(fitness.build(dataset, settings), settings, Budget(), Workers(1))

    def assess(names):
        return compared(fresh, [fresh.table.named(names)], answer.subset).iloc[0]

    with one_thread(), progress.silenced():
        return check_answer(findings, dataset.features, assess, settings.keep)
