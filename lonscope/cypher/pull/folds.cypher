MATCH (f:Fold:Lonscope {study: $study})
RETURN f.train AS train, f.test AS test ORDER BY f.index
