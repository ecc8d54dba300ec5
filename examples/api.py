"""Map the wine data from Python, and ask the study some questions."""

from sklearn.datasets import load_wine

import lonscope

X, y = load_wine(return_X_y=True, as_frame=True)
lonscope.run(X, y, name="wine")

study = lonscope.load("wine")  # in this program, or in any later one
print(study.verdicts()[["verdict", "replaced_by", "stability"]])
print(study.metrics())

high = study.lon(beta=0.98)
print(lonscope.analysis.presence(high).nlargest(5))
print(high.to_networkx())

print(study.query("best-with", exclude=["proline"], limit=3))
print(study.query("MATCH (p:Plateau {study: $study}) RETURN max(p.members) AS largest_plateau"))
print(study.report("lonscope-out/wine"))
