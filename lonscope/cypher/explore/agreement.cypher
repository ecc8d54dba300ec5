// How far Leiden communities and Hamming clusters agree on the high optima: the adjusted Rand
// index, which is 1 for the same groups and about 0 for unrelated ones.
// :param study => 'wdbc'
MATCH (o:Optimum:Lonscope {study: $study}) WHERE o.cluster IS NOT NULL
UNWIND [['all', 0], ['cluster', o.cluster], ['community', o.community], ['both', [o.cluster, o.community]]] AS key
WITH key, count(*) * (count(*) - 1) / 2.0 AS pairs
WITH sum(CASE key[0] WHEN 'all' THEN pairs END) AS total,
  sum(CASE key[0] WHEN 'both' THEN pairs END) AS both,
  sum(CASE key[0] WHEN 'cluster' THEN pairs END) AS x,
  sum(CASE key[0] WHEN 'community' THEN pairs END) AS y,
  count(CASE key[0] WHEN 'cluster' THEN 1 END) AS clusters,
  count(CASE key[0] WHEN 'community' THEN 1 END) AS communities
RETURN clusters, communities, CASE
  WHEN total = 0 THEN null
  WHEN x = both AND y = both THEN 1.0
  ELSE (both - x * y / total) / ((x + y) / 2 - x * y / total)
END AS adjusted_rand
