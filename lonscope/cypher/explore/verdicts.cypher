// Which features are essential, replaceable, optional, undecided or unneeded, and why. The loss is
// the score lost without a recommended feature, and what any other would add.
// :param study => 'wdbc'
// :empty This study has no verdicts, as it has no table or is unfinished.
MATCH (f:Feature:Lonscope {study: $study}) WHERE f.verdict IS NOT NULL
RETURN f.name AS feature, f.verdict AS verdict, f.group AS group, f.loss AS loss,
  f.loss_low AS loss_low, f.loss_high AS loss_high, f.stability AS stability, f.weak AS weak,
  f.reason AS reason, EXISTS { (:Subset {recommended: true})-[:USES]->(f) } AS recommended,
  f.related AS related, f.carried_by AS carried_by
ORDER BY verdict, group, f.index
