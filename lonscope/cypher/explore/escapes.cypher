// The features that each escape gains and loses: those from the optimum bits, or the heaviest.
// :param study => 'wdbc'
// :param bits => ''
// :param limit => 25
// :empty No escape leads from that optimum, or from any if bits is empty.
MATCH (a:Optimum:Lonscope {study: $study})-[e:ESCAPES_TO]->(b)
WHERE $bits IN ['', a.bits]
WITH a, e, b ORDER BY e.weight DESC, b.level DESC, a.bits, b.bits LIMIT toInteger($limit)
RETURN [name IN b.features WHERE NOT name IN a.features] AS gained,
  [name IN a.features WHERE NOT name IN b.features] AS lost,
  round(b.fitness - a.fitness, 12) AS change, e.kind AS kind, e.weight AS weight,
  a.bits AS source, b.bits AS target
