import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lonscope import InputError
from lonscope.fitness import FunctionObjective
from lonscope.fitness.objective import FAILED


def rounding_to(decimals):
    return FunctionObjective(sum, "a", decimals)


def test_halves_go_away_from_zero_and_failures_below_all():
    scores = [0.25, -0.25, 0.24, -0.0, math.nan, math.inf, -math.inf]
    assert list(map(rounding_to(1).level, scores)) == [3, -3, 2, 0, FAILED, FAILED, FAILED]


@given(
    st.lists(st.floats(-1e9, 1e9) | st.sampled_from([math.nan, math.inf, 0.5, -2.5]), min_size=1),
    st.integers(-2, 8),
)
def test_an_array_is_rounded_as_its_items_are(scores, decimals):
    objective = rounding_to(decimals)
    assert objective.levels(np.array(scores)).tolist() == list(map(objective.level, scores))


def test_a_score_with_too_many_digits_is_refused():
    for round_off in (rounding_to(6).level, lambda score: rounding_to(6).levels(np.r_[0, score])):
        with pytest.raises(InputError, match="Lower decimals="):
            round_off(-1e13)
