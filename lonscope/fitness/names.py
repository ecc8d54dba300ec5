"""The built-in models, by name. Each loads on use."""

#: What ``model`` can name, each with its ``KernelObjective``.
MODELS = {
    "additive": "lonscope.selection.objective:AdditiveObjective",
    "logistic": "lonscope.fitness.logistic:LogisticObjective",
    "ridge": "lonscope.fitness.ridge:RidgeObjective",
    "knn": "lonscope.fitness.knn:KnnObjective",
    "cox": "lonscope.selection.objective:CoxObjective",
}
#: Those that read a table in blocks. Any other copies its columns into memory.
STREAMING_MODELS = ("additive", "cox")
DEFAULT_MODELS = {"classification": "logistic", "regression": "ridge", "survival": "cox"}
