// The accepted optima of each run that has any.
MATCH (b:Batch:Lonscope {study: $study})
WHERE size(b.path) > 0
RETURN b.path AS path ORDER BY b.index
