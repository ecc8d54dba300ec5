// A batch's optima, escapes and bans with its :Batch node, unless that node exists.
// The optima are parallel lists; escapes are grouped by source, and name optima by position.
MATCH (s:Study:Lonscope {study: $study})
// This write locks the study, so a retry waits for an attempt that is still committing.
SET s.status = 'unfinished'
WITH s WHERE NOT EXISTS { (:Batch:Lonscope {study: $study, index: $batch.index}) }
CREATE (b:Batch:Lonscope {study: $study})
SET b += $batch
WITH b
UNWIND range(0, size($bits) - 1) AS i
MERGE (o:Optimum:Lonscope {study: $study, digest: $digests[i]})
ON CREATE SET
  o.bits = $bits[i], o.fitness = $fitness[i], o.level = $level[i], o.visits = 0, o.returns = 0,
  // substring walks the text from its start, and so would take the square of the width.
  o.features = head([marks IN [split($bits[i], '')] |
    [j IN range(0, size($names) - 1) WHERE marks[j] = '1' | $names[j]]]),
  o.size = CASE WHEN $names <> [] THEN size(replace($bits[i], '0', '')) END
WITH b, o ORDER BY i
// Grouping by b leaves no row at all when the batch was stored before.
WITH b, collect(o) AS optima
// FOREACH keeps this one row. With UNWIND, Neo4j would charge the list's memory to every row.
FOREACH (row IN $counts | FOREACH (o IN [optima[row[0]]] |
  SET o.visits = o.visits + row[1], o.returns = o.returns + row[2],
      o.basin = coalesce(o.basin + row[3], o.basin, row[3])
))
FOREACH (row IN $escapes | FOREACH (source IN [optima[row.source]] |
  // CREATE is far faster than MERGE, and is right for a source that has no escapes yet.
  FOREACH (fresh IN [COUNT { (source)-[:ESCAPES_TO]->() } = 0] |
    FOREACH (i IN CASE WHEN fresh THEN range(0, size(row.targets) - 1) END |
      FOREACH (target IN [optima[row.targets[i]]] |
        CREATE (source)-[:ESCAPES_TO {weight: row.weights[i], kind: $kinds[row.kinds[i]]}]->(target)
      )
    )
    FOREACH (i IN CASE WHEN NOT fresh THEN range(0, size(row.targets) - 1) END |
      FOREACH (target IN [optima[row.targets[i]]] |
        MERGE (source)-[e:ESCAPES_TO]->(target)
        SET e.weight = coalesce(e.weight, 0) + row.weights[i], e.kind = $kinds[row.kinds[i]]
      )
    )
  )
))
FOREACH (row IN $bans | FOREACH (source IN [optima[row.source]] |
  MERGE (source)-[w:WITHOUT {feature: $names[row.feature]}]->(ban:Ban:Lonscope {study: $study})
  SET w.loss = round(source.fitness - row.fitness, 3), ban.bits = row.bits,
    ban.fitness = row.fitness, ban.features = row.features, ban.size = size(row.features)
))
