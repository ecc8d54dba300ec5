// The escapes from the optima that are at least as fit as $beta. One row for each source is far
// faster than one for each.
MATCH (o:Optimum:Lonscope {study: $study})
WHERE $beta IS NULL OR CASE WHEN $minimise THEN o.fitness <= $beta ELSE o.fitness >= $beta END
CALL (o) {
  MATCH (o)-[e:ESCAPES_TO]->(target)
  RETURN collect(target.bits) AS targets, collect(e.weight) AS weights
}
RETURN o.bits AS bits, targets, weights
