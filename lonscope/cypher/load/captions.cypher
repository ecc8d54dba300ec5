// Name the good subsets, and a priced study's optima and bans, by how they differ from the
// recommended subset. Browser can only print a property, and style only a label.
// A good subset is linked to what it adds and drops, too.
MATCH (s:Study:Lonscope {study: $study}), (r:Subset:Lonscope {study: $study, recommended: true})
SET r:Recommended
WITH s, r
MATCH (n:Lonscope {study: $study})
WHERE n:Subset OR n:Ban OR (n:Optimum AND s.landscape = 'priced')
CALL (n, r) {
  MATCH (n:Subset)-[:USES]->(f) WHERE NOT f.name IN r.features
  CREATE (n)-[:ADDS]->(f)
}
CALL (n, r) {
  MATCH (r)-[:USES]->(f) WHERE n:Subset AND NOT f.name IN n.features
  CREATE (n)-[:DROPS]->(f)
}
WITH n, [name IN n.features WHERE NOT name IN r.features | '+' + name]
  + [name IN r.features WHERE NOT name IN n.features | '−' + name] AS parts
SET n.change = reduce(text = coalesce(head(parts), 'recommended'), part IN tail(parts) | text + ' ' + part)
