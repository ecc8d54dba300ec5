MATCH (p:Plateau:Lonscope {study: $study, is_sink: true})
RETURN p.rank AS rank, p.id AS id
