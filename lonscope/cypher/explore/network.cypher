// A picture of the best optima and the escapes among them.
// :param study => 'wdbc'
// :param limit => 25
// :empty No optimum has been found yet.
MATCH (o:Optimum:Lonscope {study: $study})
WITH o ORDER BY o.level DESC, o.size, o.bits LIMIT toInteger($limit)
WITH collect(o) AS best
UNWIND best AS optimum
OPTIONAL MATCH (optimum)-[escape:ESCAPES_TO]->(target) WHERE target IN best
RETURN optimum, escape, target
