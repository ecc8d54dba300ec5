// Forbid one feature of the recommended optimum, and the search ends at a white disc. These are the
// bans that lose most fitness.
// :empty This study has no bans. One of 'lonscope select' does, if it recommends a feature.
MATCH (optimum:Optimum:Lonscope {study: $study}) WHERE EXISTS { (optimum)-[:WITHOUT]->() }
WITH optimum ORDER BY optimum.change = 'recommended' DESC, optimum.rank LIMIT 1
MATCH (optimum)-[without:WITHOUT]->(ban)
RETURN optimum, without, ban ORDER BY without.loss DESC LIMIT 6
