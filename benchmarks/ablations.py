"""lonscope's engine with the search of its network left out, to show what that search adds.

It keeps the additive model, its sketch, and the price that the folds chose.
"""

import pandas as pd

#: A customary threshold, above which two columns are taken for the same.
CORRELATED = 0.9


class OneClimb:
    """A climb from no columns, which may add two at once where only the pair pays."""

    def __init__(self, X, answer):
        self.X, self.answer = X, answer
        self.top = answer.selection.landscape.climb(frozenset())
        self.subset = set(answer.table.names(self.top))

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
        """Verdicts from one more climb without each chosen column, if that ends as well."""
        answer, verdicts = self.answer, dict.fromkeys(self.subset, "essential")
        least = answer.scores.score(self.top) - answer.criterion.mean_tolerance
        for feature in self.top:
            ban = answer.selection.network.ban(self.top, frozenset([feature]))
            if ban - self.top and answer.scores.score(ban) >= least:
                verdicts |= dict.fromkeys(answer.table.names(ban ^ self.top), "replaceable")
        return verdicts
