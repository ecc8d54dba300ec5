// The best stored subsets that have every feature in the list include, and none in the list
// exclude: optima, minimal subsets, and what 'lonscope best' found. If none fits, a note says why.
// :param study => 'wdbc'
// :param include => []
// :param exclude => []
// :param limit => 25
MATCH (s:Study:Lonscope {study: $study})
WITH s, [name IN [] + $include + $exclude WHERE NOT name IN s.features] AS unknown
CALL (s, unknown) {
  MATCH (n:(Optimum|Subset|Asked)&Lonscope {study: $study})
  WHERE unknown = []
    AND all(name IN [] + $include WHERE name IN n.features)
    AND none(name IN [] + $exclude WHERE name IN n.features)
  // In a raw study a subset's score is its fitness.
  WITH s, n.bits AS bits, max(n.size) AS size, max(n.features) AS features, max(n.score) AS score,
    coalesce(max(n.fitness), max(CASE WHEN s.landscape = 'priced' THEN null ELSE n.score END))
      AS fitness,
    max(CASE WHEN n:Subset THEN 2 WHEN n:Optimum THEN 1 ELSE 0 END) AS kind
  ORDER BY fitness IS NULL, CASE WHEN s.minimise THEN -fitness ELSE fitness END DESC, score DESC,
    size, bits
  LIMIT toInteger($limit)
  RETURN collect({
    bits: bits, fitness: fitness, size: size, features: features, score: score,
    kind: ['asked', 'optimum', 'minimal'][kind]
  }) AS found
}
UNWIND CASE
  WHEN unknown <> [] THEN [{
    note: "There is no feature '" + unknown[0] + "'. Spell it as the query 'verdicts' does."
  }]
  WHEN found = [] THEN [{
    note: 'None of the stored optima and minimal subsets fits, though other subsets may. ' +
      "'lonscope best' searches for them."
  }]
  ELSE found
END AS row
RETURN row.bits AS bits, row.fitness AS fitness, row.size AS size, row.features AS features,
  row.score AS score, row.kind AS kind, row.note AS note
