// Credible sets: the feature that does this one's work is among these members, the
// likeliest first, with this probability.
// :param study => 'wdbc'
// :empty No feature of this study has a credible set.
MATCH (f:Feature:Lonscope {study: $study})-[c:CREDIBLE_MEMBER]->(member)
WITH f, c, member ORDER BY c.probability DESC, member.index
WITH f, collect(member.name) AS members, sum(c.probability) AS probability
RETURN f.name AS feature, members, probability
ORDER BY f.index
