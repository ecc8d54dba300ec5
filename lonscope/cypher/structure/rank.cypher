// Number the optima in the order of $ranked, and mark the global ones. Projections use the rank
// as node id, so that no algorithm depends on the order in which the optima were written.
UNWIND range(1, size($ranked)) AS rank
CALL (rank) {
  MATCH (o) WHERE elementId(o) = $ranked[rank - 1]
  SET o.rank = rank, o.is_global = o.level = $best
  WITH o WHERE o.is_global
  SET o:Global
} IN TRANSACTIONS OF 20000 ROWS
