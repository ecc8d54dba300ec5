MATCH (o:Optimum:Lonscope {study: $study})
CALL (o) {
  MATCH (o)-[e:ESCAPES_TO]->()
  DELETE e
} IN TRANSACTIONS OF 200 ROWS
