"""Guards against what makes a score too good, or lets one cell decide it.

Each changes the dataset, and says so in a warning. The option ``trust`` turns it off.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from lonscope.dataset import Dataset
from lonscope.notices import Notice
from lonscope.settings import Reading
from lonscope.tables.guards import cells, copies, folding
from lonscope.tables.guards.clues import Clues


def guarded(
    dataset: Dataset, clues: Clues, labelling: Collection[str], how: Reading, warnings: list[Notice]
) -> Dataset:
    """Return the dataset after every guard but those that are trusted.

    The ``labelling`` features only name or date the rows, so copies may differ in them.
    """
    whole, kept, trust = dataset, np.arange(len(dataset.y)), how.trust or ()
    assert whole.positions is not None
    places = kept.copy()
    if "cells" not in trust:
        dataset, coded = cells.without_coded_targets(dataset, clues.rows, warnings)
        kept, places = kept[~coded], np.where(coded, -1, (~coded).cumsum() - 1)
        dataset = dataset.take(kept) if coded.any() else dataset
    if "copies" not in trust:
        compared = [j for j, name in enumerate(dataset.features) if name not in labelling]
        dataset, places[kept] = copies.without_copies(dataset, compared, clues.rows[kept], warnings)
        kept = kept[np.unique(places[kept], return_index=True)[1]]
    if len(dataset.y) < len(whole.y):
        dataset = replace(
            dataset, places=places, weightless=whole.weightless, positions=whole.positions[kept]
        )
    if "cells" not in trust:
        dataset = cells.bounded(dataset, clues.rows[kept], warnings)
    if "folds" in trust:
        return dataset
    units = {name: pd.factorize(codes[kept])[0] for name, codes in clues.units.items()}
    dated = {name: column.iloc[kept] for name, column in clues.dated.items()}
    return folding.with_groups_and_times(dataset, units, dated, how.date_order, warnings)
