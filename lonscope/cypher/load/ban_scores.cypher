// $scores has those that were measured, by their bits.
MATCH (b:Ban:Lonscope {study: $study})
SET b.score = $scores[b.bits]
