"""The reason for a verdict: what was measured, with its interval."""

import math

from lonscope.selection.table import Subset
from lonscope.selection.verdicts import Decision, Reason
from lonscope.wording import words
from lonscope.wording.phrases import Phrases

CUT_SHORT = "The time limit cut its test short."


def reason(say: Phrases, part: Subset, decision: Decision) -> str:
    """The sentences that explain the verdict on a feature, or on a panel's features."""
    sentences = [_because(say, part, decision)]
    if len(part) == 1 and part <= say.answer.gaps:
        sentences.append(f"Its worth is {words.GAPS_ONLY}, not the value.")
    if len(part) == 1 and decision.verdict == "unneeded":
        sentences.append(_relation(say, min(part)))
    return " ".join(filter(None, sentences))


def _relation(say: Phrases, feature: int) -> str:
    related, carriers = say.answer.relations
    if carriers.get(feature):
        names = words.listed(say.answer.table.in_order(carriers[feature]))
        return f"It is related to {say.the_target}, but shares that with {names}."
    return f"It is related to {say.the_target} all the same." if feature in related else ""


def _because(say: Phrases, part: Subset, decision: Decision) -> str:
    answer, rival, target = say.answer, decision.rival, decision.target
    scored = say.scored(rival, target) if rival is not None and rival in answer.scores else ""
    without, worth = f"The best subset found without it {scored}", answer.worth(part, target)
    whose = say.for_target(target)
    adds = "" if math.isnan(worth.value) else f"It would add {say.figure(worth, target)}{whose}. "
    each = ", as for every target" if say.targets else ""
    ours = "" if answer.selection.is_own else f" in {say.own_model}"
    match decision.reason:
        case Reason.KEPT:
            return "You asked to keep it."
        case Reason.NEEDED:
            return f"{without}."
        case Reason.SWAPPED:
            return f"The subset {say.change(rival or part)} {scored}."
        case Reason.SPARE:
            return f"Without it, the subset {scored}, which is within the tolerance{each}."
        case Reason.SLIGHT:
            return f"{adds}It adds less than a twentieth of the gain over chance{ours}{each}."
        case Reason.NO_SIGNAL:
            return "No subset beats chance."
        case Reason.UNCLEAR if rival == answer.subset - part:
            return f"Without it, the subset {scored}, which could be luck."
        case Reason.UNCLEAR:
            return f"{without}, which could be luck."
        case Reason.LUCKY:
            return f"{without}. The luckiest of {answer.table.width:,} features could do as much."
        case Reason.OFFSET:
            return f"{without}. That is within the tolerance, but no feature in it takes its place."
        case Reason.PERIODIC:
            return f"It {words.in_periods(*answer.periods[min(part & answer.periods.keys())])}."
        case Reason.HARMFUL:
            return f"{adds}It fits the training rows, but did not help on the test rows."
        case Reason.BOOSTED:
            return f"{adds}A boosted model gains from it, where {say.own_model} does not."
        case Reason.UNBOUNDED if math.isnan(decision.bound):
            return f"{adds}It bears on {say.the_target}{ours}, though no subset beats chance."
        case Reason.UNBOUNDED if decision.bound < 1 / 20:
            return f"{adds}That is more than a twentieth of the gain over chance."
        case Reason.UNBOUNDED:
            most = f"add {decision.bound:.0%} to" if decision.bound < 1 else "double"
            gain = f"the gain in likelihood{whose}{ours}"
            return f"{adds}The rows cannot rule out that it would {most} {gain}."
        case Reason.TOGETHER:
            return (
                f"{adds}It is slight, but to drop all slight features from the table changes the "
                f"score{whose} by {say.figure(decision.difference, target)}."
            )
        case Reason.TOO_MANY:
            return f"It is one of {len(answer.subset):,} that serve together, and was not tested."
        case Reason.FAILED:
            return "The model could not be fitted on a subset that its test needs."
    return CUT_SHORT
