// Features that go together (phi near 1) or exclude each other (phi near -1), over the best 1,000
// optima at least as fit as beta (null: the study's own beta).
// :param study => 'wdbc'
// :param beta => null
// :param limit => 25
MATCH (s:Study:Lonscope {study: $study}), (o:Optimum:Lonscope {study: $study})
WITH o, s.minimise AS minimise, coalesce($beta, s.beta, o.fitness) AS beta
WHERE CASE WHEN minimise THEN o.fitness <= beta ELSE o.fitness >= beta END
WITH o ORDER BY o.level DESC, o.size, o.bits LIMIT 1000
WITH collect(o.bits) AS high
MATCH (f:Feature:Lonscope {study: $study})
WITH high, f, [bits IN high WHERE substring(bits, f.index, 1) = '1'] AS holders
WHERE 0 < size(holders) < size(high)
WITH size(high) AS n, collect({name: f.name, index: f.index, holders: holders}) AS varying
UNWIND varying AS a
UNWIND [b IN varying WHERE b.index > a.index] AS b
WITH n, a.name AS first, b.name AS second, size(a.holders) AS x, size(b.holders) AS y,
  size([bits IN a.holders WHERE substring(bits, b.index, 1) = '1']) AS both
WITH first, second, both, (n * both - x * y) / sqrt(1.0 * x * (n - x) * y * (n - y)) AS phi
WHERE phi <> 0
RETURN first, second, CASE WHEN phi > 0 THEN 'go together' ELSE 'exclude each other' END AS relation,
  phi, both
ORDER BY abs(phi) DESC, first, second LIMIT toInteger($limit)
