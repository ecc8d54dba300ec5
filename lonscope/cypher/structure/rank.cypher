// Number the optima from the best, and mark the global ones. Projections use the rank as node id,
// so that no algorithm depends on the order in which the optima were written.
MATCH (o:Optimum:Lonscope {study: $study})
WITH o ORDER BY o.level DESC, o.size, o.bits
WITH collect(o) AS optima
WITH optima, optima[0].level AS best
UNWIND range(1, size(optima)) AS rank
WITH optima[rank - 1] AS o, rank, best
CALL (o, rank, best) {
  SET o.rank = rank, o.is_global = o.level = best
  WITH o WHERE o.is_global
  SET o:Global
} IN TRANSACTIONS OF 20000 ROWS
