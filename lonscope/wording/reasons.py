"""The reason for a verdict: what was measured, with its interval."""

import math

from lonscope.selection.table import Subset
from lonscope.selection.verdicts import Ground, Ruling
from lonscope.wording import words
from lonscope.wording.phrases import Phrases

CUT_SHORT = "The time limit cut its test short."


def reason(say: Phrases, part: Subset, ruling: Ruling) -> str:
    """For a feature, or for all the features of a panel."""
    sentences = [_ground(say, part, ruling)]
    if len(part) == 1 and part <= say.answer.gaps:
        sentences.append(f"Its worth is {words.GAPS_ONLY}, not the value.")
    if len(part) == 1 and ruling.verdict == "unneeded":
        sentences.append(_relation(say, min(part)))
    return " ".join(filter(None, sentences))


def _relation(say: Phrases, feature: int) -> str:
    related, carriers = say.answer.relations
    if carriers.get(feature):
        names = words.listed(say.answer.table.in_order(carriers[feature]))
        return f"It is related to {say.the_target}, but shares that with {names}."
    return f"It is related to {say.the_target} all the same." if feature in related else ""


def _ground(say: Phrases, part: Subset, ruling: Ruling) -> str:
    answer, rival, target = say.answer, ruling.rival, ruling.target
    scored = say.scored(rival, target) if rival is not None and rival in answer.scores else ""
    without, worth = f"The best subset found without it {scored}", answer.worth(part, target)
    whose = say.for_target(target)
    adds = "" if math.isnan(worth.value) else f"It would add {say.figure(worth, target)}{whose}. "
    each = ", as for every target" if say.targets else ""
    ours = "" if answer.selection.is_own else f" in {say.own_model}"
    match ruling.ground:
        case Ground.KEPT:
            return "You asked to keep it."
        case Ground.NEEDED:
            return f"{without}."
        case Ground.SWAPPED:
            return f"The subset {say.change(rival or part)} {scored}."
        case Ground.SPARE:
            return f"Without it, the subset {scored}, which is within the tolerance{each}."
        case Ground.SLIGHT:
            return f"{adds}It adds less than a twentieth of the gain over chance{ours}{each}."
        case Ground.NO_SIGNAL:
            return "No subset beats chance."
        case Ground.UNCLEAR:
            return f"{without}, which could be luck."
        case Ground.LUCKY:
            return f"{without}. The luckiest of {answer.table.width:,} features could do as much."
        case Ground.OFFSET:
            return f"{without}. That is within the tolerance, but no feature in it takes its place."
        case Ground.PERIODIC:
            return f"It {words.in_periods(*answer.periods[min(part & answer.periods.keys())])}."
        case Ground.HARMFUL:
            return f"{adds}It fits the training rows, but did not help on the test rows."
        case Ground.BOOSTED:
            return f"{adds}A boosted model gains from it, where {say.own_model} does not."
        case Ground.UNBOUNDED if math.isnan(ruling.bound):
            return f"{adds}It bears on {say.the_target}{ours}, though no subset beats chance."
        case Ground.UNBOUNDED if ruling.bound < 1 / 20:
            return f"{adds}That is more than a twentieth of the gain over chance."
        case Ground.UNBOUNDED:
            most = f"add {ruling.bound:.0%} to" if ruling.bound < 1 else "double"
            gain = f"the gain in likelihood{whose}{ours}"
            return f"{adds}The rows cannot rule out that it would {most} {gain}."
        case Ground.TOGETHER:
            return (
                f"{adds}It is slight, but to drop all slight features from the table changes the "
                f"score{whose} by {say.figure(ruling.difference, target)}."
            )
        case Ground.CROWDED:
            return f"It is one of {len(answer.subset):,} that serve together, and was not tested."
        case Ground.FAILED:
            return "The model could not be fitted on a subset that its test needs."
    return CUT_SHORT
