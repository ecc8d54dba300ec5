// The minimal good subsets.
MATCH (f:Feature:Lonscope {study: $study})
WITH f ORDER BY f.index
WITH collect(f) AS features
UNWIND $rows AS row
WITH row, [f IN features WHERE substring(row.bits, f.index, 1) = '1'] AS used
MERGE (s:Subset:Lonscope {study: $study, bits: row.bits})
SET s += row, s.features = [f IN used | f.name]
FOREACH (f IN used | MERGE (s)-[:USES]->(f))
