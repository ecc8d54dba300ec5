// The :Study node goes last, so that an interrupted deletion can be seen and finished.
MATCH (n:Lonscope {study: $study})
WITH n ORDER BY n:Study
CALL (n) {
  DETACH DELETE n
} IN TRANSACTIONS OF 10000 ROWS
