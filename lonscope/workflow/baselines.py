"""Running three other selectors on a finished study's objective, to see where they end."""

import pandas as pd

from lonscope import loader, samplers
from lonscope.contents import Contents
from lonscope.database import Database
from lonscope.errors import InputError
from lonscope.samplers import baselines
from lonscope.samplers.space import Space
from lonscope.spelling import option
from lonscope.workflow.problem import Problem


def run_baselines(graph: Database, contents: Contents, problem: Problem, runs: int) -> pd.DataFrame:
    """Each selector's result, stored in the graph, with the funnel that a climb from it enters."""
    if runs < 1:
        raise InputError(f"{option('runs')} must be a whole number, 1 or more, not {runs}.")
    if (record := contents.record).has_former_model:
        raise InputError(
            f"Release {record.version} of lonscope scored {record.name!r} with a model that is "
            f"now fitted otherwise. Run its table again under another {option('name')}, and ask "
            "that study."
        )
    optima = contents.lon.optima.set_index("bits")
    objective, settings = problem.objective, samplers.plan(problem.objective, problem.settings)
    space = Space.of(objective.features, settings)
    results = baselines.compare(objective, optima.fitness.max(), runs, settings.seed, space)
    with loader.claim(graph, record.name) as writer:
        loader.write_baselines(writer, results)
    funnel = results.optimum.map(optima.funnel)
    return results.assign(funnel=funnel, global_funnel=funnel.map(optima.is_global))
