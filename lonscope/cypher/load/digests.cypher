// Each of $rows is an optimum's element id and its digest.
UNWIND $rows AS row
CALL (row) {
  MATCH (o) WHERE elementId(o) = row[0]
  SET o.digest = row[1]
} IN TRANSACTIONS OF 20000 ROWS
