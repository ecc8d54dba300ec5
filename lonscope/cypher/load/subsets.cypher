// The recommended subset, and the good ones that swap some of its features.
UNWIND $rows AS row
WITH row, COLLECT {
  MATCH (f:Feature:Lonscope {study: $study})
  WHERE f.index >= 0 AND substring(row.bits, f.index, 1) = '1'
  RETURN f ORDER BY f.index
} AS used
MERGE (s:Subset:Lonscope {study: $study, bits: row.bits})
SET s += row, s.features = [f IN used | f.name]
FOREACH (f IN used | MERGE (s)-[:USES]->(f))
