// An orange arrow leads to a feature that can, alone, replace a recommended one. Where features go
// or come only together, a pink subset stands between them.
// :empty No good subset replaces a recommended feature.
CALL () {
  MATCH (:Recommended:Lonscope {study: $study})-[:USES]->(a)-[link:REPLACED_BY]->(b)
  WHERE link.how IS NULL AND link.together_with = []
  WITH a, link, b ORDER BY COUNT { (a)-[r:REPLACED_BY]->() WHERE r.score > link.score } LIMIT 3
  RETURN a, link, b
  UNION ALL
  MATCH (s:Subset:Lonscope {study: $study}) WHERE COUNT { (s)-[:ADDS|DROPS]->() } > 2
  WITH s ORDER BY COUNT { (s)-[:ADDS|DROPS]->() }, s.score DESC LIMIT 1
  MATCH (s)-[link:ADDS|DROPS]->(b)
  RETURN s AS a, link, b
}
RETURN a, link, b
