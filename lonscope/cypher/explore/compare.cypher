// Two studies side by side (other empty: the newest other study): their metrics, the optima that
// they share, and each feature's presence and verdict.
// :param study => 'wdbc'
// :param other => ''
// :empty One of the two studies is not stored.
MATCH (a:Study:Lonscope {study: $study}), (b:Study:Lonscope)
WHERE $other IN ['', b.study]
WITH a, b ORDER BY a = b, b.created DESC LIMIT 1
CALL (a, b) {
  UNWIND ['study', 'status', 'sampler', 'optima', 'edges', 'global_optima', 'compressed_optima',
    'neutral_proportion', 'global_strength', 'funnels', 'global_funnels'] AS measure
  RETURN measure, a[measure] AS first, b[measure] AS second
  UNION ALL
  WITH a, b, [s IN [a, b] | head(COLLECT {
    MATCH (o:Optimum:Lonscope {study: s.study, rank: 1}) RETURN o.fitness
  })] AS best
  RETURN 'best fitness' AS measure, best[0] AS first, best[1] AS second
  UNION ALL
  MATCH (o:Optimum:Lonscope) WHERE o.study IN [a.study, b.study]
  WITH CASE WHEN o.size IS NULL THEN o.bits ELSE o.features END AS subset, count(*) AS copies
  WITH count(CASE WHEN copies = 2 OR a = b THEN 1 END) AS shared
  RETURN 'shared optima' AS measure, shared AS first, shared AS second
  UNION ALL
  MATCH (f:Feature:Lonscope) WHERE f.study IN [a.study, b.study]
  WITH f.name AS name, head(collect(CASE f.study WHEN a.study THEN f END)) AS x,
    head(collect(CASE f.study WHEN b.study THEN f END)) AS y
  ORDER BY x.index, y.index
  UNWIND ['presence', 'verdict'] AS property
  RETURN property + ' of ' + name AS measure, x[property] AS first, y[property] AS second
}
RETURN measure, first, second
