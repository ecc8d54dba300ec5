// A batch's optima and escapes with its :Batch node, unless that node exists.
// The optima are parallel lists; escapes are grouped by source, and name optima by position.
MATCH (s:Study:Lonscope {study: $study})
// This write locks the study, so a retry waits for an attempt that is still committing.
SET s.status = 'unfinished'
WITH s.features AS names
WHERE NOT EXISTS { (:Batch:Lonscope {study: $study, index: $batch.index}) }
CREATE (b:Batch:Lonscope {study: $study})
SET b += $batch
WITH names
CALL (names) {
  UNWIND range(0, size($bits) - 1) AS i
  MERGE (o:Optimum:Lonscope {study: $study, bits: $bits[i]})
  ON CREATE SET
    o.fitness = $fitness[i], o.level = $level[i], o.visits = 0, o.returns = 0,
    o.features = [j IN range(0, size(names) - 1) WHERE substring(o.bits, j, 1) = '1' | names[j]],
    o.size = CASE WHEN names <> [] THEN size(replace(o.bits, '0', '')) END
  WITH o ORDER BY i
  RETURN collect(o) AS optima
}
CALL (optima) {
  UNWIND $counts AS row
  WITH optima[row[0]] AS o, row
  SET o.visits = o.visits + row[1], o.returns = o.returns + row[2],
      o.basin = coalesce(o.basin + row[3], o.basin, row[3])
}
UNWIND $escapes AS row
WITH optima, optima[row.source] AS source, row
// CREATE is far faster than MERGE, and is right for a source that has no escapes yet.
WITH *, COUNT { (source)-[:ESCAPES_TO]->() } = 0 AS fresh
CALL (optima, source, row, fresh) {
  UNWIND CASE WHEN fresh THEN range(0, size(row.targets) - 1) ELSE [] END AS i
  WITH source, optima[row.targets[i]] AS target, row.weights[i] AS weight, row.kinds[i] AS kind
  CREATE (source)-[:ESCAPES_TO {weight: weight, kind: $kinds[kind]}]->(target)
}
CALL (optima, source, row, fresh) {
  UNWIND CASE WHEN fresh THEN [] ELSE range(0, size(row.targets) - 1) END AS i
  WITH source, optima[row.targets[i]] AS target, row.weights[i] AS weight, row.kinds[i] AS kind
  MERGE (source)-[e:ESCAPES_TO]->(target)
  SET e.weight = coalesce(e.weight, 0) + weight, e.kind = $kinds[kind]
}
