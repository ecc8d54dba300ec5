// A large network links only its best optima to their features. One node stands for a feature's
// other optima, so that its neighbours do not pass for all. $counts is in column order.
MATCH (f:Feature:Lonscope {study: $study}) WHERE $counts[f.index] > 0
CREATE (f)<-[:ALSO_INCLUDE]-(:Unlinked:Lonscope {study: $study, optima: $counts[f.index]})
