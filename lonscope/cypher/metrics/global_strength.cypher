// Share of all escape weight that arrives at a global optimum; null without escapes.
// :param study => 'wdbc'
MATCH (:Optimum:Lonscope {study: $study})-[e:ESCAPES_TO]->(target)
WITH sum(e.weight) AS total, sum(CASE WHEN target:Global THEN e.weight END) AS global
RETURN CASE WHEN total > 0 THEN toFloat(global) / total END AS global_strength
