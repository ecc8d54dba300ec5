import pytest

from benchmarks import answers
from lonscope import fitness, samplers, tables
from lonscope.analysis.answer import judge
from lonscope.model import LON, Search
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings


def _judge_objective(objective, settings, holdout=None):
    settings = samplers.plan(objective, settings)
    with progress.silenced(), Workers(settings.jobs) as workers:
        batches = list(samplers.sample(objective, settings, workers))
        lon = LON.of(batches, objective.features)
        return judge(lon, Search.of(batches), objective, settings, workers, holdout)


@pytest.fixture(scope="session")
def judged():
    """The findings of ``run`` on a table, with a short search."""

    def run(X, y, group=None, time=None, trust=None, **options):
        settings = Settings.of(**{"sampler": "ils", "runs": 2, "patience": 2, "jobs": 1, **options})
        dataset = tables.read(X, y, as_is=True, group=group, time=time, trust=trust)
        holdout = None
        if settings.holdout:
            holdout = (dataset, *fitness.hold_out(dataset, settings))
            dataset = dataset.take(holdout[1])
        return _judge_objective(fitness.build(dataset, settings), settings, holdout)

    return run


@pytest.fixture(scope="session")
def selected():
    """The answer of ``select`` on a table, and its findings, once they have passed the checker."""

    def run(X, y, **options):
        answer, findings = answers.selected(X, y, **options)
        assert answers.violations(answer, findings) == []
        return answer, findings

    return run


@pytest.fixture(scope="session")
def judged_function():
    """The findings of a search on a function of a bit vector."""

    def run(function, features, **options):
        objective = fitness.FunctionObjective(function, features)
        return _judge_objective(objective, Settings.of(jobs=1, **options))

    return run
