"""The landscape of a grid search: which settings of a random forest matter, and which are free?"""

from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV

import lonscope

grid = {
    "max_depth": [2, 4, 8, None],
    "min_samples_leaf": [1, 4, 16, 64],
    "max_features": [0.1, 0.3, 1.0],
    "bootstrap": [True, False],
}
forest = RandomForestRegressor(n_estimators=15, random_state=0)
search = GridSearchCV(forest, grid, cv=5).fit(*load_diabetes(return_X_y=True))

# The scores of the five folds give each fitness its error.
study = lonscope.run(
    search.cv_results_, fitness="mean_test_score", name="forest", out="lonscope-out/forest"
)
print(*study.summary()["answer"], sep="\n")
print(study.table("certainty").round(3).to_string(index=False))

merged = lonscope.run(search.cv_results_, fitness="mean_test_score", merge=True, store=False)
print(merged.summary()["answer"][-1])
