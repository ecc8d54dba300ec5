// The share of complete runs that end at a global optimum.
// Empty: It needs runs that seek the best optimum: those of ILS in 'lonscope run', or of a trace.
// :param study => 'wdbc'
MATCH (s:Study:Lonscope {study: $study})
CALL () {
  MATCH (b:Batch:Lonscope {study: $study, complete: true}) WHERE b.path <> []
  WITH collect(b.path[-1]) AS ends
  WITH ends, COLLECT {
    MATCH (o:Optimum:Lonscope {study: $study, is_global: true}) WHERE o.bits IN ends RETURN o.bits
  } AS reached
  RETURN size(ends) AS runs, size([bits IN ends WHERE bits IN reached]) AS successes
}
// An imported trace has no batch for each run, and was counted as it was read.
RETURN toFloat(coalesce(s.successes, successes)) / coalesce(s.runs, nullIf(runs, 0)) AS success_rate
