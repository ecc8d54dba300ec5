"""lonscope's engine with the search of its network left out, to show what that search adds.

It keeps the additive likelihood, and the price that the engine's pilot sets.
"""

import pandas as pd
from lonscope.analysis.verdicts.recommendation import Recommendation
from lonscope.analysis.verdicts.rules import Rules
from lonscope.analysis.verdicts.selection import Selection
from lonscope.analysis.verdicts.words import names
from lonscope.samplers.priced.climbs import Climber

from lonscope import fitness, tables
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings

#: A customary threshold, above which two columns are taken for the same.
CORRELATED = 0.9


class OneClimb:
    """A climb from no columns, which may add two at once where only the pair pays."""

    def __init__(self, X, y):
        self.X, dataset = X, tables.read(X, y, as_is=True)
        settings = Settings(jobs=1).for_selection(dataset.task)
        self.selection = Selection(fitness.build(dataset, settings), settings, Budget(), Workers(1))
        self.top = Climber(self.selection.landscape, self.selection.space, Budget()).settled(0)
        self.subset = set(names(self.top, dataset.features))

    def by_correlation(self):
        """Verdicts as one would guess them without lonscope: like columns replace each other."""
        encoded = pd.get_dummies(self.X, prefix_sep="=", dtype=float)
        owners = encoded.columns.str.partition("=").get_level_values(0)
        is_close = encoded.corr().abs().to_numpy() > CORRELATED
        verdicts = dict.fromkeys(self.subset, "essential")
        for name in self.subset:
            if len(alike := set(owners[is_close[owners == name].any(axis=0)])) > 1:
                verdicts |= dict.fromkeys(alike, "replaceable")
        return verdicts

    def by_bans(self):
        """The engine's own verdicts, from one more climb without each chosen column."""
        selection, search, top = self.selection, self.selection.search, self.top
        search.best, search.optima[top] = top, selection.landscape.level_of(top)
        list(search.ban(top, Budget()))
        rules = Rules(search, selection.standard, Recommendation(top, top, [top], []), [])
        flips, features = selection.likelihood.flips, selection.objective.features
        return {names(feature, features)[0]: rules.rule(feature).verdict for feature in flips}
