// Forbid one feature of the recommended optimum, and the search ends at a white disc. Only a study
// of 'lonscope select' has these.
MATCH (optimum:Optimum:Lonscope {study: $study}) WHERE EXISTS { (optimum)-[:WITHOUT]->() }
WITH optimum ORDER BY EXISTS {
  (:Subset:Lonscope {study: $study, bits: optimum.bits, recommended: true})
} DESC, optimum.rank LIMIT 1
MATCH (optimum)-[without:WITHOUT]->(ban)
RETURN optimum, without, ban
