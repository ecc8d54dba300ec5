"""Grades a subset and its verdicts on generated tables, where the truth is known.

A subset is *right* if it carries every cause and has no column to spare; of two copies either will
do. A *redundant* column repeats a cause that the subset already carries, and *noise* is any other
column that is no cause, blurred proxies included. A *stand-in* is a column outside the subset that
another right subset holds. A chosen column is *told* if it is called essential when every right
subset holds it, and replaceable when only some do; undecided is a miss.

The planted tables have strong causes with copies, sums and proxies. The hard ones are those of
``errors``, but for pure noise, and the wide kind, on which RFECV would take too long.
"""

from benchmarks import generated, planted

#: Lower seeds were used to develop the method.
FIRST_SEED = 1000
#: The kinds of table, and how many there are of each.
FAMILIES = {
    "planted": (planted.KINDS, 20),
    "hard": ([kind for kind in generated.KINDS if kind not in ("wide", "noise")], 10),
}


def table(family, kind, seed):
    """The columns, the target, and for each cause the least sets of columns that carry it."""
    if family == "planted":
        made = planted.planted(kind, seed)
        return made.X, made.y, made.causes
    made = generated.generated(kind, seed)
    return made.X, made.y, [[{name}] for name in made.shares]


def grade(causes, subset, verdicts):
    carriers = [set.union(*ways) for ways in causes]
    useful, essential = set().union(*carriers), [ways[0] for ways in causes if len(ways) == 1]
    truth = dict.fromkeys(useful, "replaceable") | dict.fromkeys(
        set().union(*essential), "essential"
    )
    missed, redundant = 0, 0
    for ways, columns in zip(causes, carriers, strict=True):
        if held := [len(way) for way in ways if way <= subset]:
            redundant += len(columns & subset) - min(held)
        elif len(columns & subset) < 2:  # a sum and one of its parts give the other part
            missed += 1
    named = {name for name, verdict in verdicts.items() if verdict == "replaceable"} - subset
    stand_ins = {name for name in useful - subset if truth[name] == "replaceable"}
    return {
        "tables": 1,
        "right": not (missed or redundant or subset - useful),
        "causes": len(causes),
        "missed": missed,
        "redundant": redundant,
        "noise": len(subset - useful),
        "stand-ins": len(stand_ins),
        "found": len(named & stand_ins),
        "false": len(named - stand_ins),
        "chosen": len(subset),
        "told": sum(name in truth and verdicts.get(name) == truth[name] for name in subset),
    }
