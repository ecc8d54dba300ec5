// With several targets: what each loses without a recommended feature, or would gain by another,
// beside the loss that it tolerates.
// :param study => 'wdbc'
// :empty This study has one target.
MATCH (f:Feature:Lonscope {study: $study})-[w:WORTH_TO]->(t)
RETURN f.name AS feature, t.name AS target, f.verdict AS verdict, w.loss AS loss,
  w.loss_low AS loss_low, w.loss_high AS loss_high, t.tolerance AS tolerance, t.metric AS metric
ORDER BY verdict, f.index, t.index
