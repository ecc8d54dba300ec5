// The recommended subset, and the good ones that swap some of its features.
UNWIND $rows AS row
WITH row, COLLECT {
  WITH split(row.bits, '') AS marks
  UNWIND [index IN range(0, size(marks) - 1) WHERE marks[index] = '1'] AS index
  MATCH (f:Feature:Lonscope {study: $study, index: index})
  USING INDEX f:Feature(study, index)
  RETURN f ORDER BY f.index
} AS used
MERGE (s:Subset:Lonscope {study: $study, bits: row.bits})
SET s += row, s.features = [f IN used | f.name]
FOREACH (f IN used | MERGE (s)-[:USES]->(f))
