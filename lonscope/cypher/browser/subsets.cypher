// The best good subsets, joined to their features. Each is named by what it adds to (+) and drops
// from (−) the recommended one, which is green. In brackets is its size.
MATCH (s:Subset:Lonscope {study: $study})
WITH s ORDER BY s.recommended DESC, s.size, s.score DESC LIMIT 8
MATCH (s)-[uses:USES]->(feature)
RETURN s AS subset, uses, feature
