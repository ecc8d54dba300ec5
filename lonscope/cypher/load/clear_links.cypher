// Remove the relationships that the analysis made.
MATCH (n:Lonscope {study: $study})
CALL (n) {
  MATCH (n)-[r:IN_PLATEAU|LEADS_TO|LIKELIEST_STEP|INCLUDES|USES|IN_PANEL|REPLACED_BY|INTERACTS_WITH|ENDS_AT]->()
  DELETE r
} IN TRANSACTIONS OF 200 ROWS
