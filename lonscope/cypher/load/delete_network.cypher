// Remove what a search found, once clear_analysis and delete_escapes have run.
MATCH (n:Lonscope {study: $study})
WHERE n:Optimum OR n:Ban OR n:Batch
CALL (n) {
  DETACH DELETE n
} IN TRANSACTIONS OF 10000 ROWS
