// A new study with its features and folds.
MERGE (s:Study:Lonscope {study: $study})
SET s += $properties
FOREACH (index IN range(0, size(s.features) - 1) |
  MERGE (f:Feature:Lonscope {study: $study, index: index})
  SET f.name = s.features[index]
)
FOREACH (fold IN $folds |
  MERGE (f:Fold:Lonscope {study: $study, index: fold.index})
  SET f += fold
)
