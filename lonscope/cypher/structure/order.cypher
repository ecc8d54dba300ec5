// The element ids of the optima from the best; among equals, the smaller first.
MATCH (o:Optimum:Lonscope {study: $study})
WITH o ORDER BY o.level DESC, o.size, o.bits
RETURN collect(elementId(o)) AS ranked, max(o.level) AS best, count(DISTINCT o.level) < count(o) AS has_ties
