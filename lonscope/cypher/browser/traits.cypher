// What a study has, or may yet get. The tour leaves out the pages of what it lacks.
MATCH (s:Study:Lonscope {study: $study})
WITH s, COLLECT { MATCH (n:Lonscope {study: $study}) WHERE NOT n:Optimum|Plateau|Batch
  UNWIND labels(n) AS label RETURN DISTINCT label } AS labels
RETURN 'Feature' IN labels AS features, 'Subset' IN labels AS answer, 'Ban' IN labels AS bans,
  'Panel' IN labels AS panels, 'Target' IN labels AS targets, 'Baseline' IN labels AS baselines,
  EXISTS { (:Feature:Lonscope {study: $study})-[:REPLACED_BY]->() } AS swaps,
  EXISTS { (:Feature:Lonscope {study: $study})-[:CREDIBLE_MEMBER]->() } AS credible,
  EXISTS { (:Feature:Lonscope {study: $study})-[:INTERACTS_WITH]->() } AS interactions,
  EXISTS { (:Optimum:Lonscope {study: $study})-[:ESCAPES_TO]->() } AS escapes,
  EXISTS { MATCH (p:Plateau:Lonscope {study: $study}) WHERE p.members > 1 } AS plateaus,
  EXISTS { MATCH (o:Optimum:Lonscope {study: $study}) WHERE o.cluster > 1 } AS clusters,
  s.edges > 0 AND EXISTS {
    MATCH (o:Optimum:Lonscope {study: $study}) WHERE o.pagerank IS NOT NULL
  } AS centrality
