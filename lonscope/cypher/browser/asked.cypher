// The best answers that 'lonscope best' found, each under its question, joined to their features.
MATCH (a:Asked:Lonscope {study: $study})
WITH a ORDER BY a.rank, a.question LIMIT 8
MATCH (a)-[uses:USES]->(feature)
RETURN a AS asked, uses, feature
