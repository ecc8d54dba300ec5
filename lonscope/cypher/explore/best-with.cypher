// The best stored subsets that have every feature in the list include, and none in the list
// exclude. First comes what 'lonscope best' answered to just this; then the good subsets, and the
// recommended one's ban of an excluded feature; then the rest, by fitness.
// :param study => 'wdbc'
// :param include => []
// :param exclude => []
// :param limit => 25
MATCH (s:Study:Lonscope {study: $study})
WITH s, [] + $include AS include, [] + $exclude AS exclude, s.landscape = 'priced' AS is_priced
WITH *, [name IN include + exclude WHERE NOT name IN s.features] AS unknown
CALL (s, include, exclude, is_priced, unknown) {
  MATCH (n:(Optimum|Subset|Ban|Asked)&Lonscope {study: $study})
  WHERE unknown = []
    AND all(name IN include WHERE name IN n.features)
    AND none(name IN exclude WHERE name IN n.features)
  WITH s, n, is_priced, CASE
    WHEN size(n.include) = size(include) AND all(name IN n.include WHERE name IN include)
      AND size(n.exclude) = size(exclude) AND all(name IN n.exclude WHERE name IN exclude)
      THEN [0, n.rank]
    WHEN is_priced AND n:Subset THEN [1, toInteger(NOT n.recommended), n.cost, n.size, -n.score]
    WHEN EXISTS {
      MATCH (o)-[w:WITHOUT]->(n) WHERE o.change = 'recommended' AND w.feature IN exclude
    } THEN [2]
    ELSE [3]
  END AS place
  ORDER BY place
  // In a raw study a subset's score is its fitness.
  WITH s, n.bits AS bits, head(collect(place)) AS place, max(n.size) AS size,
    max(n.features) AS features, max(n.score) AS score,
    coalesce(max(n.fitness), max(CASE WHEN is_priced THEN null ELSE n.score END)) AS fitness,
    max(CASE WHEN n:Subset THEN 3 WHEN n:Optimum THEN 2 WHEN n:Ban THEN 1 ELSE 0 END) AS kind
  ORDER BY place, fitness IS NULL, CASE WHEN s.minimise THEN -fitness ELSE fitness END DESC,
    score DESC, size, bits
  LIMIT toInteger($limit)
  RETURN collect({
    bits: bits, fitness: fitness, size: size, features: features, score: score,
    kind: ['asked', 'ban', 'optimum', 'minimal'][kind]
  }) AS found
}
UNWIND CASE
  WHEN unknown <> [] THEN [{
    note: "There is no feature '" + unknown[0] + "'. Spell it as the query 'verdicts' does."
  }]
  WHEN found = [] THEN [{
    note: "No stored subset fits, though others may. 'lonscope best' searches for them."
  }]
  ELSE found
END AS row
RETURN row.features AS features, row.size AS size, row.score AS score, row.fitness AS fitness,
  row.kind AS kind, row.bits AS bits, row.note AS note
