// Leiden communities (optima joined by escapes), and the Hamming clusters (optima with like
// features) that their high members fall in.
// :param study => 'wdbc'
// :param limit => 25
// :empty This study has no communities: it is unfinished, or was made without analyses.
MATCH (o:Optimum:Lonscope {study: $study}) WHERE o.community IS NOT NULL
WITH o ORDER BY o.rank
RETURN o.community AS community, count(o) AS optima, head(collect(o.fitness)) AS best,
  count(o.cluster) AS high, collect(DISTINCT o.cluster) AS clusters
ORDER BY community LIMIT toInteger($limit)
