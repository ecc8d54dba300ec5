// $rows has one map of properties for each feature, in column order.
MATCH (f:Feature:Lonscope {study: $study})
SET f += $rows[f.index]
