// An orange arrow leads from a feature to one that can replace it. Recommended features that have
// no substitute are drawn too.
MATCH (feature:Feature:Lonscope {study: $study})
OPTIONAL MATCH (feature)-[replaced:REPLACED_BY]->(substitute)
WITH * WHERE substitute IS NOT NULL OR EXISTS { (:Subset {recommended: true})-[:USES]->(feature) }
RETURN feature, replaced, substitute
