// The best optima, and the escapes among them. The query 'network' gives more.
// :empty No optimum has been found yet.
MATCH (o:Optimum:Lonscope {study: $study})
WITH o ORDER BY o.level DESC, o.size, o.bits LIMIT 7
WITH collect(o) AS best
UNWIND best AS optimum
OPTIONAL MATCH (optimum)-[escape:ESCAPES_TO]->(target) WHERE target IN best
RETURN optimum, escape, target
