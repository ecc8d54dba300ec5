// The likeliest path to a global optimum from the optimum bits (empty: the worst that has one).
// reach is the probability of the rest of the path.
// :param study => 'wdbc'
// :param bits => ''
// :empty No path to a global optimum is known from there.
MATCH (start:Optimum:Lonscope {study: $study})
WHERE $bits IN ['', start.bits] AND start.reach IS NOT NULL
WITH start ORDER BY start.rank DESC LIMIT 1
MATCH path = (start)-[:LIKELIEST_STEP*0..]->(:Global)
UNWIND range(0, length(path)) AS step
WITH step, nodes(path)[step] AS o, nodes(path)[CASE step WHEN 0 THEN 0 ELSE step - 1 END] AS before
RETURN step, [name IN o.features WHERE NOT name IN before.features] AS gained,
  [name IN before.features WHERE NOT name IN o.features] AS lost,
  o.fitness AS fitness, o.reach AS reach, o.bits AS bits
