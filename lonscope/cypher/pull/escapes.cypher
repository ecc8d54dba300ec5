// The escapes from the optima in $bits. One row for each source is far faster than one for each.
UNWIND $bits AS bits
MATCH (o:Optimum:Lonscope {study: $study, bits: bits})
USING INDEX o:Optimum(study, bits)
CALL (o) {
  MATCH (o)-[e:ESCAPES_TO]->(target)
  RETURN collect(target.bits) AS targets, collect(e.weight) AS weights
}
RETURN bits, targets, weights
