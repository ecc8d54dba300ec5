// The recommended subset, which is green, and the best of the other good ones. Each is joined to
// what it adds (+) and drops (−). In brackets is its size.
// :empty This study has no good subsets, as it has no table or is unfinished.
MATCH (s:Subset:Lonscope {study: $study})
WITH s ORDER BY s.recommended DESC, size(s.change), s.score DESC LIMIT 3
OPTIONAL MATCH (s)-[link:ADDS|DROPS|USES]->(feature)
WHERE NOT link:USES OR s.recommended OR NOT EXISTS { (s)-[:ADDS]->() }
WITH * ORDER BY COUNT { (feature)<-[:ADDS|DROPS]-() } = 0, s.recommended, size(s.change) LIMIT 7
RETURN s AS subset, link, feature
