// Take back the runs that a time limit cut short, so that they can be run in full.
// In version 1 such a run has only its path, each step of which is an escape.
MATCH (b:Batch:Lonscope {study: $study, complete: false})
CALL (b) {
  WITH coalesce(b.optima, b.path) AS listed
  // Grouping joins each position to its node in one pass over the optima.
  CALL (listed) {
    UNWIND range(0, size(listed) - 1) AS i
    RETURN listed[i] AS bits, i, null AS o
    UNION ALL
    MATCH (o:Optimum:Lonscope {study: $study}) WHERE o.bits IN listed
    RETURN o.bits AS bits, null AS i, o
  }
  WITH bits, collect(i) AS positions, head(collect(o)) AS o
  UNWIND positions AS i
  WITH o ORDER BY i
  RETURN collect(o) AS optima
}
CALL (b, optima) {
  UNWIND range(0, size(coalesce(b.weights, b.path[1..])) - 1) AS i
  WITH b, i, optima[coalesce(b.sources[i], i)] AS source, optima[coalesce(b.targets[i], i + 1)] AS target
  MATCH (source)-[e:ESCAPES_TO]->(target)
  SET e.weight = e.weight - coalesce(b.weights[i], 1)
  WITH e WHERE e.weight = 0
  DELETE e
}
CALL (b, optima) {
  UNWIND range(0, size(optima) - 1) AS i
  WITH b, i, optima[i] AS o
  SET o.visits = o.visits - 1, o.returns = o.returns - b.returns[i]
  WITH o WHERE o.visits = 0
  DETACH DELETE o
}
DETACH DELETE b
