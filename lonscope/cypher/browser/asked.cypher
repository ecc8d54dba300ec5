// The best answers that 'lonscope best' found, each under its question, joined to those of their
// features that are not recommended.
// :empty Nothing has been asked yet. 'lonscope best' asks.
MATCH (a:Asked:Lonscope {study: $study})
WITH a ORDER BY a.rank, a.question LIMIT 3
OPTIONAL MATCH (a)-[uses:USES]->(feature) WHERE NOT EXISTS { (:Recommended)-[:USES]->(feature) }
RETURN a AS asked, uses, feature LIMIT 9
