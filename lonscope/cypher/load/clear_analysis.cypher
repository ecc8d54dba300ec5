// Remove all that was computed from the optima and escapes, once clear_links has run.
MATCH (n:Lonscope {study: $study})
WHERE n:Plateau|Table|Model|Surrogate|Target|Subset|Panel|Asked|Baseline|Unlinked|Optimum|Feature
CALL (n) {
  REMOVE n:Global, n.is_global, n.rank, n.plateau, n.funnel, n.pagerank, n.community, n.cluster,
    n.reach, n.presence, n.coefficient, n.shap, n.verdict, n.group, n.loss, n.loss_low,
    n.loss_high, n.stability, n.weak, n.reason, n.related, n.carried_by, n.score, n.change
  WITH n WHERE NOT (n:Optimum OR n:Feature)
  DETACH DELETE n
} IN TRANSACTIONS OF 10000 ROWS
