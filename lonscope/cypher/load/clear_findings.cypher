// Remove an analysis, and keep the structure that it was made from.
MATCH (n:Lonscope {study: $study})
WHERE n:Table|Model|Surrogate|Target|Subset|Panel|Asked|Unlinked|Feature OR n.cluster IS NOT NULL
REMOVE n.cluster, n.presence, n.coefficient, n.shap, n.verdict, n.group, n.loss, n.loss_low,
  n.loss_high, n.stability, n.weak, n.reason, n.related, n.carried_by
WITH n
CALL (n) {
  MATCH (n)<-[r:INCLUDES|REPLACED_BY|INTERACTS_WITH|CREDIBLE_MEMBER]-()
  DELETE r
}
WITH n WHERE NOT (n:Optimum OR n:Feature)
DETACH DELETE n
