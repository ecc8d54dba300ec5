// Each plateau and its heaviest way up, to the better plateau on a tie. One sink ends each tree.
MATCH (p:Plateau:Lonscope {study: $study})
WITH p, head(COLLECT {
  MATCH (p)-[l:LEADS_TO]->(next)
  RETURN next.rank ORDER BY l.weight DESC, next.rank LIMIT 1
}) AS next
RETURN gds.graph.project($graph, p.rank, next, {}, {readConcurrency: 1, logProgress: false})
