// A new study with its features and folds, unless an earlier attempt made them.
// A MERGE for each might be planned as a scan of those before it.
MERGE (s:Study:Lonscope {study: $study})
WITH s, s.status IS NULL AS is_new
SET s += $properties
WITH is_new WHERE is_new
FOREACH (index IN range(0, size($properties.features) - 1) |
  CREATE (:Feature:Lonscope {study: $study, index: index, name: $properties.features[index]})
)
FOREACH (fold IN $folds |
  CREATE (f:Fold:Lonscope {study: $study})
  SET f += fold
)
