// Features that go together (phi near 1) or exclude each other (phi near -1), over the best 1,000
// optima at least as fit as beta (null: the study's own beta), and their 1,000 commonest features.
// :param study => 'wdbc'
// :param beta => null
// :param limit => 25
// :empty No two features vary among the optima that are as fit as beta.
MATCH (s:Study:Lonscope {study: $study}), (o:Optimum:Lonscope {study: $study})
WITH o, s.minimise AS minimise, coalesce($beta, s.beta, o.fitness) AS beta
WHERE CASE WHEN minimise THEN o.fitness <= beta ELSE o.fitness >= beta END
WITH o ORDER BY o.level DESC, o.size, o.bits LIMIT 1000
WITH collect(o.features) AS high
UNWIND range(0, size(high) - 1) AS i
UNWIND high[i] AS name
WITH size(high) AS n, name, collect(i) AS holders WHERE size(holders) < n
WITH n, name, holders ORDER BY size(holders) DESC, name LIMIT 1000
WITH n, collect(name) AS names, collect(holders) AS holders
MATCH (f:Feature:Lonscope {study: $study}) WHERE f.name IN names
WITH n, f, head([i IN range(0, size(names) - 1) WHERE names[i] = f.name | holders[i]]) AS holders
WITH n, collect({name: f.name, index: f.index, holders: holders}) AS varying
UNWIND varying AS a
UNWIND [b IN varying WHERE b.index > a.index] AS b
WITH n, a.name AS first, b.name AS second, size(a.holders) AS x, size(b.holders) AS y,
  size([i IN a.holders WHERE i IN b.holders]) AS both
WITH first, second, both, (n * both - x * y) / sqrt(1.0 * x * (n - x) * y * (n - y)) AS phi
WHERE phi <> 0
RETURN first, second, CASE WHEN phi > 0 THEN 'go together' ELSE 'exclude each other' END AS relation,
  phi, both
ORDER BY abs(phi) DESC, first, second LIMIT toInteger($limit)
