// What 'lonscope best' found, in place of an earlier answer to the same question.
CALL () {
  MATCH (earlier:Asked:Lonscope {study: $study, question: $question})
  DETACH DELETE earlier
}
UNWIND $rows AS row
CREATE (a:Asked:Lonscope {study: $study, question: $question})
SET a += row
WITH a
MATCH (f:Feature:Lonscope {study: $study}) WHERE f.name IN a.features
CREATE (a)-[:USES]->(f)
